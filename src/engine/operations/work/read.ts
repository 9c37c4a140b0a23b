import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import { evidenceFiles } from '../../../core/dossier/review.ts';
import { failure } from '../../../core/errors.ts';
import { maskKnown } from '../../../core/redact.ts';
import { validationsOf } from '../../../core/spec/work-spec.ts';
import { shortId, some } from '../../../core/text.ts';
import { pathsOf } from '../../../core/tree.ts';
import { artifactsIn } from '../../../core/work/artifacts.ts';
import type { RecordedWorkEvent } from '../../../core/work/events.ts';
import { evolve } from '../../../core/work/evolve.ts';
import { presetOf } from '../../../core/work/preset.ts';
import type { Purpose, ValidationResult } from '../../../core/work/records.ts';
import type { Work } from '../../../core/work/state.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Git } from '../../../services/git.ts';
import { Project } from '../../../services/project.ts';
import { type History, readFolded, readHistory } from '../../ledger/history.ts';
import { secretFinder, withoutSecrets } from '../../mask.ts';
import type { Program } from '../../program.ts';
import { planOf } from '../../repository/dossier.ts';
import { holderOf } from '../../repository/refs.ts';
import { storedText } from '../../repository/stored.ts';
import { pointAt } from '../../repository/trees.ts';

export const workPlan = (id: string): Program<string> =>
  Effect.gen(function* () {
    const { work } = yield* readFolded(id);
    return yield* planOf(work, work.base ? yield* holderOf(work.branch) : (yield* Project).checkout);
  });

export const workEvents = (id: string): Program<ReadonlyArray<RecordedWorkEvent>> =>
  Effect.map(readHistory(id), ({ events }) => events);

/** The work as it last stood with this commit as its candidate. */
function whenCandidateWas({ work, events }: History, commit: string): Program<Work> {
  const then = Arr.scan(events, null, evolve).findLast((state) => state?.candidate?.commit === commit);
  const message = `${shortId(commit)} was never the candidate of ${work.id}.`;
  return then ? Effect.succeed(then) : Effect.fail(failure('not_found', message, `See \`assay work log ${work.id}\`.`));
}

/** What the candidate changes from its base, without the dossier. `candidate` is the commit of an earlier one. */
export const workDiff = (
  id: string,
  { candidate }: { readonly candidate?: string } = {},
): Program<{ readonly files: ReadonlyArray<string>; readonly diff: string }> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const history = yield* readHistory(id);
    const work = candidate === undefined ? history.work : yield* whenCandidateWas(history, candidate);
    if (!work.base || !work.candidate) return { files: [], diff: '' };
    // The evidence trees themselves do not travel to a clone; the commits do.
    const from = (yield* pointAt(work, work.base.commit)).tree;
    const to = (yield* pointAt(work, work.candidate.commit)).tree;
    const [files, diff] = [pathsOf(yield* git.changes(from, to)), yield* git.diff(from, to)];
    const secrets = yield* secretFinder(work)([diff, ...files]);
    return { files: files.map((path) => maskKnown(path, secrets)), diff: maskKnown(diff, secrets) };
  });

const OWN_TREES: ReadonlyArray<Purpose> = ['base', 'candidate', 'present', 'merged'];

const gone = (what: string): Program<never> =>
  Effect.fail(failure('artifact_missing', `${what} is not stored here.`, 'It was pruned, or made in another clone.'));

/** A stored text, or else the dossier's copy of it. */
function textOf(work: Work, hash: string, what: string): Program<string> {
  const copies = [...evidenceFiles(work), { name: presetOf(work.spec).brief, hash: work.spec.texts.brief }];
  const name = copies.find((copy) => copy.hash === hash)?.name ?? '';
  return Effect.flatMap(storedText(work, name, hash), (text) =>
    text === null ? gone(what) : withoutSecrets(work, text),
  );
}

/** A document, prompt or output that an event names by its hash. Settings and whatever is held out are refused. */
export const workText = (id: string, hash: string): Program<string> =>
  Effect.flatMap(readHistory(id), ({ work, events }) =>
    events.flatMap(artifactsIn).some((use) => use.hash === hash && !use.secret)
      ? textOf(work, hash, 'That text')
      : Effect.fail(failure('not_found', `${id} has no such text to show.`, `See \`assay ledger show ${id} --json\`.`)),
  );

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
    return { result, output: yield* textOf(work, result.log, `The output of ${name}`) };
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
