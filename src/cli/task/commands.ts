import * as Effect from 'effect/Effect';
import { type Command, type Frame, flag } from '../../commands/frame/command.ts';
import { Terminal } from '../../commands/frame/terminal.ts';
import { archive } from '../../commands/work/archive.ts';
import { capture } from '../../commands/work/capture.ts';
import { checkout } from '../../commands/work/checkout.ts';
import { plan } from '../../commands/work/plan.ts';
import { prepare } from '../../commands/work/prepare.ts';
import { review } from '../../commands/work/review.ts';
import { run } from '../../commands/work/run.ts';
import type { Services } from '../../engine/program.ts';
import { escalate } from '../../features/scouts/commands/escalate.ts';
import { adaptProposalCommand } from './adapt-proposal.ts';
import { init } from './init.ts';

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
