import * as Effect from 'effect/Effect';
import { code, fenced } from '../../../core/dossier/markdown.ts';
import { clip } from '../../../core/text.ts';
import { isFinished } from '../../../core/work/state.ts';
import type { Adviser } from '../../../engine/advice.ts';
import { eventsIn } from '../../../engine/ledger/writer.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { ADVICE_STREAMS } from '../model/events.ts';
import { pendingDiagnosis } from '../model/standing.ts';

const DIAGNOSIS_CHARS = 8000;

/** An escalation's answer, for the next pass. The reviewer judges without it. */
export const diagnosisAdvice: Adviser = (work, audience) =>
  Effect.gen(function* () {
    if (audience === 'reviewer' || isFinished(work)) return [];
    const diagnosis = pendingDiagnosis(work, yield* eventsIn(ADVICE_STREAMS, work.id));
    const text = diagnosis && (yield* (yield* Artifacts).get(diagnosis.output));
    if (!text) return [];
    const preface = `The operator asked ${code(diagnosis.turn.model ?? diagnosis.agent)} what is wrong. Its answer may be mistaken, and does not change the contract.`;
    return [{ heading: 'Diagnosis', text: `${preface}\n\n${fenced(clip(text, DIAGNOSIS_CHARS))}` }];
  });
