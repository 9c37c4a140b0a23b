import * as Effect from 'effect/Effect';
import { type Command, command, type Frame, flag } from '../commands/frame/command.ts';
import { Terminal } from '../commands/frame/terminal.ts';
import { BASE_FLAG, destination, located, MODEL_FLAGS, POLICY_FLAG, WORK_ID } from '../commands/parameters.ts';
import { withProgress } from '../commands/render/progress.ts';
import { listed, paragraphs } from '../commands/render/table.ts';
import { capture, checkout } from '../commands/work/by-hand.ts';
import { createdReply, prepare } from '../commands/work/create.ts';
import { archive } from '../commands/work/finish.ts';
import { plan } from '../commands/work/read.ts';
import { review, run } from '../commands/work/run.ts';
import { shellWord } from '../core/shell/quote.ts';
import { joinPath } from '../core/tree.ts';
import { PRESETS } from '../core/work/layout.ts';
import { adaptProposal } from '../engine/operations/work/adapt-proposal.ts';
import { createWork } from '../engine/operations/work/create.ts';
import type { Services } from '../engine/program.ts';
import { escalate } from '../features/scouts/commands/index.ts';
import { Files } from '../services/files.ts';

const adaptProposalCommand = command({
  name: 'task adapt-proposal',
  summary: 'Have the agent turn any document into a brief and a contract',
  example: 'assay task adapt-proposal --source docs/raw.md --output-dir docs/proposal',
  flags: {
    source: flag.required('FILE', 'The document to start from'),
    outputDir: flag.required('DIR', 'Where to write Prompt.md and Completion.md'),
    force: flag.switch('Replace them if they exist'),
    ...MODEL_FLAGS,
  },
  run: ({ source, outputDir, force, agent, model, reasoningEffort }) =>
    Effect.gen(function* () {
      const request = { source: yield* located(source), outputDir: yield* destination(outputDir), force };
      const adapted = yield* withProgress(
        adaptProposal({ ...request, agent, model, reasoning_effort: reasoningEffort }),
      );
      const create = `assay work create ID --brief ${shellWord(adapted.brief)} --contract ${shellWord(adapted.contract)}`;
      return {
        data: adapted,
        text: paragraphs(
          listed('Wrote:', [adapted.brief, adapted.contract]),
          `Read both, since Assay will run the contract's commands as you. Then:\n  ${create}`,
        ),
      };
    }),
});

const init = command({
  name: 'task init',
  summary: 'Snapshot a proposal as a new task',
  example: 'assay task init csv-newlines --proposal-dir docs/task-proposal',
  args: { id: WORK_ID },
  flags: {
    proposalDir: flag.required('DIR', 'Holds Prompt.md and Completion.md, or Brief.md and Contract.md'),
    policy: POLICY_FLAG,
    base: BASE_FLAG,
  },
  run: ({ id, proposalDir, policy, base }) =>
    Effect.gen(function* () {
      const { path: folder } = yield* located(proposalDir);
      const names = yield* Files.children(folder);
      const fileOf = (which: 'brief' | 'contract'): { path: string } => {
        const [own, other] = [PRESETS.task[which], PRESETS.work[which]];
        return { path: joinPath(folder, !names.includes(own) && names.includes(other) ? other : own) };
      };
      const policies = yield* Effect.forEach(policy, located);
      const request = { id, base, brief: fileOf('brief'), contract: fileOf('contract'), policies };
      return yield* createdReply(yield* withProgress(createWork({ ...request, preset: 'task' })));
    }),
});

type Verb = Command<Services | Frame>;

function deprecated(verb: Verb, successor: string): Verb {
  const warn = Effect.flatMap(Terminal, ({ err }) =>
    err(`\`assay ${verb.name}\` is deprecated. Use \`assay ${successor}\`.`),
  );
  return { ...verb, standalone: false, run: (input) => Effect.zipRight(warn, verb.run(input)) };
}

/** A `work` command under its older name. */
function formerly(name: string, verb: Verb): Verb {
  const renamed = { ...verb, name, example: verb.example.replace(verb.name, name) };
  return deprecated(renamed, verb.name);
}

const withMode = {
  ...run,
  flags: { ...run.flags, mode: flag.choice(['auto'], 'Go on from where the task stands, as any run does') },
};

export const TASK_COMMANDS: ReadonlyArray<Verb> = [
  deprecated(adaptProposalCommand, 'work create ID --brief FILE --contract FILE'),
  deprecated(init, 'work create'),
  formerly('task plan', plan),
  formerly('task checkout', checkout),
  formerly('task prepare', prepare),
  formerly('task run', withMode),
  formerly('task checkpoint', capture),
  formerly('task review', review),
  formerly('task escalate', escalate),
  formerly('task archive', archive),
];
