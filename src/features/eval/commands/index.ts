import * as Effect from 'effect/Effect';
import { type CommandSet, command, type Frame, flag, type Reply } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import type { AssayError } from '../../../core/errors.ts';

type Replies = typeof import('./replies.ts');

/** Loaded on demand, so that no other command pays for it at start-up. */
const reply = (
  root: string | undefined,
  answer: (replies: Replies, where: Parameters<Replies['smoke']>[0]) => Effect.Effect<Reply, AssayError, Frame>,
): Effect.Effect<Reply, AssayError, Frame> =>
  Effect.gen(function* () {
    const { cwd, env } = yield* Terminal;
    return yield* answer(yield* Effect.promise(() => import('./replies.ts')), { root, cwd, env });
  });

const ROOT_FLAG = flag.text('DIR', 'The playground (default: assay-playground, beside this checkout)');

const EVAL_COMMANDS = [
  command({
    name: 'eval',
    summary: 'Check Assay offline on a scratch playground; `eval run` scores an agent',
    example: 'assay eval',
    standalone: true,
    run: (_, project) => reply(project, ({ smoke }, where) => smoke({ ...where, scratch: true })),
  }),
  command({
    name: 'eval run',
    summary: "Score an agent on the playground's tasks",
    example: 'assay eval run --agent codex --task py-fair-split',
    interruptedHint: 'The scores so far are in eval-results.json, beside the tasks. Run the others with --task.',
    standalone: true,
    flags: {
      agent: flag.required('NAME', 'A built-in agent, or a profile of this project'),
      model: flag.text('MODEL', "The model (default: the agent's own)"),
      task: flag.repeated('ID', 'Only this task (default: all)'),
      maxIterations: flag.count('N', 'The most passes for each task (default: 3)', { min: 1 }),
    },
    run: ({ task, ...flags }, project) => reply(project, ({ run }, where) => run({ ...where, ...flags, tasks: task })),
  }),
  command({
    name: 'eval playground init',
    summary: 'Make a playground with two apps and their tasks, or refresh one',
    example: 'assay eval playground init --root ../assay-playground',
    standalone: true,
    flags: { root: ROOT_FLAG, dryRun: flag.switch('List what would be written, and write nothing') },
    run: ({ root, dryRun }, project) =>
      reply(project, ({ init }, where) => init({ ...where, playground: root, dryRun })),
  }),
  command({
    name: 'eval playground smoke',
    summary: 'Play four scenarios with a scripted agent, offline, and write smoke-results.json',
    example: 'assay eval playground smoke',
    standalone: true,
    flags: { root: ROOT_FLAG },
    run: ({ root }, project) => reply(project, ({ smoke }, where) => smoke({ ...where, playground: root })),
  }),
  command({
    name: 'eval playground clean',
    summary: 'Remove a playground, except what you added or changed',
    example: 'assay eval playground clean --dry-run',
    standalone: true,
    flags: { root: ROOT_FLAG, dryRun: flag.switch('List what would go, and remove nothing') },
    run: ({ root, dryRun }, project) =>
      reply(project, ({ clean }, where) => clean({ ...where, playground: root, dryRun })),
  }),
];

export const evalCommands: CommandSet = {
  groups: {
    'eval playground': 'Make, try and remove a folder with two apps and their tasks',
  },
  commands: EVAL_COMMANDS,
};
