import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { ASSAY } from '../../src/cli/program.ts';
import { commandNamed } from '../../src/commands/frame/command.ts';
import { parse, route } from '../../src/commands/frame/parse.ts';
import { completionsCommand } from '../../src/commands/frame/run.ts';
import { commandWords } from '../../src/core/shell/command-words.ts';

export const catalogue = { ...ASSAY, commands: [...ASSAY.commands, completionsCommand(() => catalogue)] };

/** The command that a shell line calls. Throws if the program would refuse the line. */
export async function calledBy(line) {
  const call = /<\((.*)\)/.exec(line)?.[1] ?? line.replace(/\s+(#|>) .*/, '');
  const [program, ...argv] = Either.getOrThrow(commandWords(call));
  const { name, rest } = route(catalogue, argv);
  const found = program === 'assay' && commandNamed(catalogue, name);
  if (!found) throw new Error(`No such command: ${line}`);
  await Effect.runPromise(parse(found, rest));
  return name;
}
