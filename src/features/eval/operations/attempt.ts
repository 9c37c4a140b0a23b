import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as Effect from 'effect/Effect';
import { stringify } from 'smol-toml';
import { onDisk, removeAll } from '../../../adapters/filesystem/disk.ts';
import { type Environment, findExecutable } from '../../../adapters/process/environment.ts';
import { failure } from '../../../core/errors.ts';
import type { Issue } from '../../../core/issue.ts';
import { CONFIG_FILES, WORKFLOW_FILE } from '../../../core/places.ts';
import type { AgentProfile } from '../../../core/spec/config.ts';
import { createWork } from '../../../engine/operations/work/create.ts';
import { workEvents } from '../../../engine/operations/work/read.ts';
import { runWork } from '../../../engine/operations/work/run.ts';
import { type AssayOptions, liveLayer } from '../../../library/live.ts';
import type { Answer } from '../../../services/git.ts';
import { figuresOf, type TaskFigures } from '../model/score.ts';
import { commitAll, copyBase, inCorpus, type Task, writeFiles } from './corpus.ts';

export interface TaskScore extends Task, TaskFigures {
  readonly solved: boolean;
  /** Why it is not solved. */
  readonly reasons: ReadonlyArray<Issue>;
}

export interface Contestant extends Pick<AssayOptions, 'env' | 'agents' | 'prompts' | 'runner'> {
  readonly agent: string;
  readonly profile?: AgentProfile;
  readonly model?: string;
  readonly maxIterations: number;
}

export interface Attempt {
  readonly score: TaskScore;
  /** What the agent's last turn ended with, if every turn crashed or fell silent. */
  readonly breakdown: string | null;
}

export const makeScratch: Answer<string> = onDisk('write in', 'the temporary folder', () =>
  fs.mkdtempSync(join(fs.realpathSync(tmpdir()), 'assay-eval-')),
);

/** A missing interpreter would otherwise be scored as the agent's failure. */
export const requireInterpreters = (tasks: ReadonlyArray<Task>, env: Environment): Answer<void> =>
  Effect.gen(function* () {
    for (const program of new Set(tasks.map(({ app }) => (app === 'python-app' ? 'python3' : 'node')))) {
      if (yield* Effect.promise(() => findExecutable(env, program, '/'))) continue;
      return yield* failure('setup_failed', `The tasks need ${program}.`, 'Install it, or put it on your PATH.');
    }
  });

function settingsFor({ agent, profile, model }: Contestant): Record<string, string> {
  return {
    [WORKFLOW_FILE]: `## Execution\n\n- agent: \`${agent}\`\n${model ? `- model: \`${model}\`\n` : ''}`,
    ...(profile && { [CONFIG_FILES[1]]: stringify({ agents: { [agent]: profile } }) }),
  };
}

/** Runs one task as an ordinary work, in a new repository under `scratch`. Held-out checks replace the review. */
export function attemptTask(task: Task, contestant: Contestant, scratch: string): Answer<Attempt> {
  const { id } = task;
  const { env, agents, prompts, runner, maxIterations } = contestant;
  const [root, home] = [join(scratch, id), join(scratch, '.home')];
  const stage = onDisk('write', root, () => {
    copyBase(task, root);
    writeFiles(root, settingsFor(contestant));
  });
  const play = Effect.gen(function* () {
    yield* createWork({
      id,
      brief: { path: inCorpus('tasks', id, 'Brief.md') },
      contract: { path: inCorpus('tasks', id, 'Contract.md') },
      heldOut: inCorpus('tasks', id, 'held-out'),
    });
    const { issues } = yield* runWork(id, { max_iterations: maxIterations, review_budget: 0 });
    const events = yield* workEvents(id);
    const passes = events.flatMap(({ type, data }) => (type === 'pass_finished' ? [data] : []));
    return {
      score: { ...task, solved: !issues.length, ...figuresOf(events), reasons: issues },
      breakdown: passes.every(({ claim }) => claim === 'failed') ? (passes.at(-1)?.summary ?? null) : null,
    };
  });
  return stage.pipe(
    Effect.andThen(commitAll(root, env)),
    Effect.andThen(
      Effect.provide(play, liveLayer({ root, env: { ...env, ASSAY_HOME: home }, agents, prompts, runner })),
    ),
    Effect.ensuring(Effect.ignore(removeAll(home))),
  );
}
