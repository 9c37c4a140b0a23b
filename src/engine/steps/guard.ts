import { posix } from 'node:path';
import * as Effect from 'effect/Effect';
import { fingerprint } from '../../core/digest.ts';
import { errorOf } from '../../core/errors.ts';
import { excusesOf } from '../../core/guards/excuses.ts';
import { type Concern, outcomeOfConcerns } from '../../core/guards/verdict.ts';
import { redact } from '../../core/redact.ts';
import { clip } from '../../core/text.ts';
import { pathsOf } from '../../core/tree.ts';
import { resultsOf } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import type { GuardContext, GuardReport } from '../guards/guard.ts';
import { allGuards, unknownGuard } from '../guards/registry.ts';
import type { Program } from '../program.ts';
import { byExecutor, inPasses } from '../repository/authorship.ts';
import { endsOf, type Run } from './run.ts';
import { validateTree } from './validate.ts';

const MOST_CONCERNS = 20;
const MOST_PATHS = 200;
const TEXT_CHARS = 1500;

const GRAVITY: ReadonlyArray<Concern['standing']> = ['forbidden', 'undeclared', 'approvable', 'allowed'];

const contextFor = ({ session, carried }: Run, name: string): Program<GuardContext> =>
  Effect.gen(function* () {
    const { work } = session;
    const { base, candidate } = endsOf(work);
    const { directory, contract, workflow } = work.spec;
    const inProject = (path: string): string => (directory ? posix.relative(`/${directory}`, `/${path}`) : path);
    const changes = yield* (yield* Git).changes(base.tree, candidate.tree);
    const executors = new Set(yield* byExecutor(work, changes));
    // The operator need not declare, but still approves: a test is no less weakened for who did it.
    const declarable = new Set(yield* inPasses(work, changes));
    const operators = changes
      .filter((change) => !declarable.has(change))
      .map((change) => ({
        path: inProject(change.path),
        reason: executors.has(change) ? 'It was changed by hand.' : 'The operator changed it.',
      }));
    const baseline = resultsOf(work, 'base', base.tree);
    return {
      work,
      base,
      candidate,
      globs: workflow.guards.find((setting) => setting.name === name)?.paths ?? [],
      changes,
      touched: pathsOf([...executors]).map(inProject),
      inProject,
      privacy: carried.privacy,
      excuses: excusesOf(contract.may_change, [...operators, ...work.declarations]),
      validate: (request) =>
        // New tests are meant to fail on the base, so a failure there is no regression to run again.
        validateTree(session, carried, {
          ...request,
          parent: base.commit,
          baseline: request.purpose === 'new_tests' ? [] : baseline,
        }),
    };
  });

/** Names what an approval is of: the concerns, and each version of the files behind them. */
function subjectOf({ changes, inProject }: GuardContext, { concerns, boundTo = [] }: GuardReport): string {
  const open = concerns.filter(({ standing }) => standing !== 'allowed');
  const bound = new Set([...open.flatMap(({ paths }) => paths), ...boundTo]);
  // A concern that names no file is about the whole change.
  const files = changes.filter(({ path }) => !bound.size || bound.has(inProject(path)));
  return fingerprint([open.map(({ message }) => message).sort(), files]);
}

/** Asks one guard about the candidate, and records its verdict. */
export const guard = (run: Run, name: string): Program<void> =>
  Effect.gen(function* () {
    const known = yield* allGuards;
    const module = known.find((each) => each.name === name);
    if (!module) return yield* errorOf([unknownGuard(name, known)]);
    const context = yield* contextFor(run, name);
    const report = yield* module.check(context);
    const fit = (text: string): string => clip(redact(text, run.carried.secrets), TEXT_CHARS);
    const concerns = GRAVITY.flatMap((standing) => report.concerns.filter((each) => each.standing === standing));
    yield* run.session.observe({
      type: 'guard_recorded',
      data: {
        guard: name,
        tree: context.candidate.tree,
        outcome: outcomeOfConcerns(concerns),
        subject: subjectOf(context, report),
        concerns: concerns.slice(0, MOST_CONCERNS).map(({ standing, message, paths, failure, rewrite, reason }) => ({
          standing,
          message: fit(message),
          paths: paths.slice(0, MOST_PATHS),
          failure: fit(failure),
          rewrite: fit(rewrite),
          reason,
        })),
        omitted: Math.max(0, concerns.length - MOST_CONCERNS),
        watched: (report.watched ?? []).slice(0, MOST_PATHS),
        sound_tree: report.soundTree ?? null,
      },
    });
  });
