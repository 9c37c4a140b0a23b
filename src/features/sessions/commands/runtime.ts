import * as Effect from 'effect/Effect';
import type { Reply } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import { cell, listed, paragraphs } from '../../../commands/render/table.ts';
import type { AssayError } from '../../../core/errors.ts';
import type { Services } from '../../../engine/program.ts';
import { runtimeStatus } from '../operations/traces.ts';
import { heading } from './trace-text.ts';

/** What `status --runtime` answers. */
export const runtimeReply: Effect.Effect<Reply, AssayError, Services | Terminal> = Effect.gen(function* () {
  const { paint } = yield* Terminal;
  const { warnings, ...runtime } = yield* runtimeStatus;
  const turns = runtime.turn ? [runtime.turn, ...runtime.others] : [];
  const against = (id: string): string[] =>
    runtime.violations
      .filter(({ trace }) => trace === id)
      .map(({ code, inherited, message }) => `${code}${inherited ? ' (the turn before)' : ''}: ${cell(message, 500)}`);
  const text = paragraphs(
    runtime.observer_enabled === false && 'The observer is off, so no new turn is recorded.',
    ...turns.flatMap((turn) => [
      heading(paint, turn),
      listed('Open violations:', against(turn.id)) || 'No violation is open.',
    ]),
    !runtime.turn && 'No recent turn was seen in this project. `assay doctor` tells whether the hooks fire.',
  );
  return { data: { runtime }, text, warnings };
});
