import * as Effect from 'effect/Effect';
import { evidenceFiles } from '../../core/dossier/review.ts';
import { failure } from '../../core/errors.ts';
import { validationsOf } from '../../core/spec/work-spec.ts';
import { some } from '../../core/text.ts';
import { pathsOf } from '../../core/tree.ts';
import type { RecordedWorkEvent } from '../../core/work/events.ts';
import type { Purpose, ValidationResult } from '../../core/work/records.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { readHistory } from '../ledger/history.ts';
import type { Program } from '../program.ts';
import { planOf } from '../repository/dossier.ts';
import { holderOf } from '../repository/refs.ts';
import { storedText } from '../repository/stored.ts';
import { pointAt } from '../repository/trees.ts';

export const workPlan = (id: string): Program<string> =>
  Effect.gen(function* () {
    const { work } = yield* readHistory(id);
    return yield* planOf(work, work.base ? yield* holderOf(work.branch) : (yield* Project).checkout);
  });

export const workEvents = (id: string): Program<ReadonlyArray<RecordedWorkEvent>> =>
  Effect.map(readHistory(id), ({ events }) => events);

/** What the candidate changes from its base, without the dossier. */
export const workDiff = (id: string): Program<{ readonly files: ReadonlyArray<string>; readonly diff: string }> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { work } = yield* readHistory(id);
    if (!work.base || !work.candidate) return { files: [], diff: '' };
    // The evidence trees themselves do not travel to a clone; the commits do.
    const from = (yield* pointAt(work, work.base.commit)).tree;
    const to = (yield* pointAt(work, work.candidate.commit)).tree;
    return { files: pathsOf(yield* git.changes(from, to)), diff: yield* git.diff(from, to) };
  });

const OWN_TREES: ReadonlyArray<Purpose> = ['base', 'candidate', 'present', 'merged'];

const gone = (what: string): Program<never> =>
  Effect.fail(failure('artifact_missing', `${what} is not stored here.`, 'It was pruned, or made in another clone.'));

/** The output of a validation's latest run. */
export const validationOutput = (
  id: string,
  name: string,
  on?: Purpose,
): Program<{ readonly result: ValidationResult; readonly output: string }> =>
  Effect.gen(function* () {
    const { work, events } = yield* readHistory(id);
    const results = events.flatMap(({ type, data }) =>
      type === 'validation_recorded' && data.id === name ? [data] : [],
    );
    const result = results.findLast(({ purpose }) => (on ? [on] : OWN_TREES).includes(purpose));
    if (!result) {
      const known = some(validationsOf(work.spec).map((validation) => validation.id));
      return yield* failure(
        'not_found',
        `${name} has not run on ${on ? 'that tree' : 'a tree'} of ${id}.`,
        `Its validations are ${known}.`,
      );
    }
    const copy = evidenceFiles(work).find(({ hash }) => hash === result.log)?.name ?? '';
    return { result, output: (yield* storedText(work, copy, result.log)) ?? (yield* gone(`The output of ${name}`)) };
  });

/** What the executor was told in one pass, and what it printed. */
export const passTranscript = (
  id: string,
  pass: number,
): Program<{ readonly prompt: string; readonly output: string }> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const { events } = yield* readHistory(id);
    const prompt = events
      .flatMap(({ type, data }) => (type === 'pass_started' && data.pass === pass ? [data.prompt] : []))
      .at(-1);
    const log = events
      .flatMap(({ type, data }) => (type === 'pass_finished' && data.pass === pass ? [data.log] : []))
      .at(-1);
    if (!prompt) return yield* failure('not_found', `${id} has no pass ${pass}.`, `Run \`assay work log ${id}\`.`);
    return {
      prompt: (yield* artifacts.get(prompt)) ?? (yield* gone(`The prompt of pass ${pass}`)),
      output: (log && (yield* artifacts.get(log))) ?? '',
    };
  });
