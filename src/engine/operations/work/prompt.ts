import * as Effect from 'effect/Effect';
import { evidenceFiles } from '../../../core/dossier/review.ts';
import { failure } from '../../../core/errors.ts';
import { executorPrompt, failuresToShow } from '../../../core/prompts/executor.ts';
import { plannerPrompt } from '../../../core/prompts/planner.ts';
import { reviewerPrompt } from '../../../core/prompts/reviewer.ts';
import { joinPath } from '../../../core/tree.ts';
import { evidenceIssues } from '../../../core/work/gate.ts';
import { presetOf } from '../../../core/work/preset.ts';
import type { Work } from '../../../core/work/state.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { adviceFor } from '../../advice.ts';
import { readFolded } from '../../ledger/history.ts';
import { withoutSecrets } from '../../mask.ts';
import { type Program, refuseIf } from '../../program.ts';
import { Prompts } from '../../prompts.ts';
import { snapshotText } from '../../repository/stored.ts';
import { latestTree } from '../../repository/trees.ts';
import { inspectWork } from './inspect.ts';
import { workDiff } from './read.ts';

export type PromptKind = 'plan' | 'work' | 'review';

const forWork = (work: Work, brief: string): Program<string> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const failures = yield* Effect.forEach(failuresToShow(work), (result) =>
      Effect.map(artifacts.get(result.log), (text) => ({
        result,
        log: { path: artifacts.locate(result.log), text: text ?? '' },
      })),
    );
    const text = executorPrompt(work, brief, failures, yield* adviceFor(work, 'executor'));
    return (yield* Prompts)({ role: 'executor', work, text });
  });

const forReview = (work: Work, brief: string): Program<string> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const latest = yield* latestTree(work);
    if (latest && latest !== work.candidate?.tree) {
      const message = `${work.branch} has changes that are not checked, and that the prompt would leave out.`;
      return yield* failure(
        'evidence_stale',
        message,
        `Take them in with \`assay work ${work.byHand ? 'check' : 'capture'} ${work.id}\`.`,
      );
    }
    yield* refuseIf(evidenceIssues(work).filter(({ code }) => code === 'no_changes'));
    const { diff } = yield* workDiff(work.id);
    const attachment = { path: artifacts.locate(yield* artifacts.put(diff)), text: diff };
    const text = reviewerPrompt(work, brief, attachment, yield* adviceFor(work, 'reviewer'));
    const binding = `- Add \`"tree": "${work.candidate?.tree}"\`, which says what you reviewed.\n`;
    return (yield* Prompts)({ role: 'reviewer', work, text: text + binding });
  });

/** What Assay would tell an agent now, for an operator who starts the agent. */
export const workPrompt = (id: string, kind: PromptKind): Program<string> =>
  Effect.gen(function* () {
    const { work } = yield* readFolded(id);
    const brief = yield* snapshotText(work, 'brief');
    const prompt =
      kind === 'plan'
        ? plannerPrompt(work, brief, yield* adviceFor(work, 'executor'))
        : yield* (kind === 'work' ? forWork : forReview)(work, brief);
    return yield* withoutSecrets(work, prompt);
  });

export interface WorkContext {
  /** The files that a prompt quotes or points to. `bytes` is `null` for one that is not on disk. */
  readonly files: ReadonlyArray<{ readonly path: string; readonly bytes: number | null }>;
  /** The validations from whose output it has an excerpt. Whole logs are never in a prompt. */
  readonly failures: ReadonlyArray<string>;
  readonly findings: number;
  /** The headings of the advice in it. */
  readonly advice: ReadonlyArray<string>;
}

/** What such a prompt is made of. Changes nothing. */
export const workContext = (id: string, kind: PromptKind): Program<WorkContext> =>
  Effect.gen(function* () {
    const { work: view, state: work } = yield* inspectWork(id);
    const { brief, contract } = presetOf(work.spec);
    const own = kind === 'review' ? evidenceFiles(work).map(({ name }) => name) : ['Plan.md'];
    const paths = [brief, contract, 'Policy.md', ...own].map((name) => joinPath(view.dossier, name));
    const found = yield* (yield* Files).inspect(paths);
    return {
      files: paths.map((path, at) => ({ path, bytes: found[at]?.sizeBytes ?? null })),
      failures: kind === 'work' ? failuresToShow(work).map((result) => result.id) : [],
      findings: kind === 'plan' ? 0 : work.findings.length,
      advice: (yield* adviceFor(work, kind === 'review' ? 'reviewer' : 'executor')).map(({ heading }) => heading),
    };
  });
