import * as Effect from 'effect/Effect';
import { type Catalogue, PROGRAM } from './catalogue.ts';
import { arg, type Command, command } from './command.ts';

export const completionsCommand = (catalogue: () => Catalogue): Command<never> =>
  command({
    name: 'completions',
    summary: 'Print a completion script for your shell',
    example: `source <(${PROGRAM} completions bash)`,
    standalone: true,
    args: { shell: arg.choice(['bash', 'zsh', 'fish'], 'One of bash, zsh and fish') },
    run: ({ shell }) =>
      Effect.gen(function* () {
        const { completionScript } = yield* Effect.promise(() => import('./completion-script.ts'));
        const script = yield* completionScript(catalogue(), shell);
        return { data: { shell, script }, text: script };
      }),
  });
