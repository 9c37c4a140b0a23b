// The flags that debt and decisions share.
import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { flag } from './frame/command.ts';
import { Terminal } from './frame/terminal.ts';

export const ENTRY_FLAGS = {
  title: flag.required('TEXT', 'What it is, in one line'),
  reason: flag.required('TEXT', 'Why'),
  path: flag.repeated('GLOB', 'The files that it concerns, relative to the project root'),
  workId: flag.text('ID', 'The work that it came from'),
};

export const OUT_FLAG = flag.text('FILE', 'Write the Markdown index here too, for you to commit');

export const outRequest = (out: string | undefined): Effect.Effect<{ readonly out?: string }, never, Terminal> =>
  Effect.map(Terminal, ({ cwd }) => (out === undefined ? {} : { out: resolve(cwd, out) }));
