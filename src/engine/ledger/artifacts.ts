import * as Effect from 'effect/Effect';
import { evidenceFiles } from '../../core/dossier/review.ts';
import { type Issue, issue } from '../../core/issue.ts';
import { workEventsIn } from '../../core/ledger/contents.ts';
import { artifactsOf } from '../../core/ledger/kind.ts';
import { labelOf } from '../../core/streams.ts';
import { presetOf } from '../../core/work/preset.ts';
import { isFinished, type Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import type { Program } from '../program.ts';
import { storedText } from '../repository/stored.ts';
import type { Stored } from './streams.ts';

export interface ArtifactCount {
  readonly intact: number;
  /** Pruned, withheld from an export, made in another clone, or lost. */
  readonly absent: number;
  readonly corrupt: number;
}

/** The artifacts that a dossier also holds, by their names in it. */
export const dossierTexts = (work: Work): ReadonlyArray<{ readonly name: string; readonly hash: string }> => [
  { name: presetOf(work.spec).brief, hash: work.spec.texts.brief },
  { name: presetOf(work.spec).contract, hash: work.spec.texts.contract },
  ...evidenceFiles(work),
];

/** What an open work cannot do without. Where it was not run here, its dossier stands in for the store. */
const lostEvidence = (stored: Stored, absent: ReadonlySet<string>): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    const { work, live } = stored;
    if (!work || !live || isFinished(work)) return [];
    // Prompts travel with no dossier, so the first one tells where the work began to run.
    const [prompt] = (workEventsIn(stored) ?? []).flatMap(({ data }) => ('prompt' in data ? [data.prompt] : []));
    const ranHere = prompt !== undefined && !absent.has(prompt);
    const logs = evidenceFiles(work).map(({ hash }) => hash);
    const lost = (what: string, command: string): Issue =>
      issue('artifact_missing', `${work.id} has lost ${what}.`, `Run \`assay work ${command}\`.`);
    const issues: Issue[] = [];
    for (const { name, hash } of dossierTexts(work).filter(({ hash }) => absent.has(hash))) {
      const isLog = logs.includes(hash);
      if (!(isLog && ranHere) && (yield* storedText(work, name, hash)) !== null) continue;
      const remedy = isLog ? `check ${work.id}` : `amend ${work.id} --brief FILE --contract FILE`;
      issues.push(lost(`its stored ${name}`, remedy));
    }
    if (ranHere && absent.has(work.spec.held_out ?? '')) {
      issues.push(lost('its held-out checks', `amend ${work.id} --contract FILE --held-out DIR`));
    }
    return issues;
  });

/** Hashes every stored text that a ledger names. */
export const checkArtifacts = (
  stored: Stored,
): Program<{ readonly artifacts: ArtifactCount; readonly issues: ReadonlyArray<Issue> }> =>
  Effect.gen(function* () {
    const store = yield* Artifacts;
    const named = artifactsOf(stored.kind, stored.events).map(({ hash }) => hash);
    const unread = yield* Effect.filter(named, (hash) => Effect.map(store.get(hash), (text) => text === null));
    const onDisk = yield* (yield* Files).inspect(unread.map(store.locate));
    const corrupt = unread.filter((_, at) => onDisk[at]);
    const absent = new Set(unread.filter((_, at) => !onDisk[at]));
    const spoiled = corrupt.map((hash) =>
      issue(
        'artifact_missing',
        `${store.locate(hash)}, an artifact of ${labelOf(stored)}, no longer matches its hash.`,
        'Restore or delete it. `assay ledger verify` then says whether anything must be made again.',
      ),
    );
    return {
      artifacts: { intact: named.length - unread.length, absent: absent.size, corrupt: corrupt.length },
      issues: [...spoiled, ...(yield* lostEvidence(stored, absent))],
    };
  });
