// `process.stdout` loads Node's streams, which cost more than the hook's own work.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Handlers, respond } from '../features/sessions/hook/call.ts';
import { attempt } from '../features/sessions/hook/disk.ts';
import { readPayload, toolCallOf } from '../features/sessions/model/hook/payload.ts';

const printTo =
  (descriptor: number) =>
  (line: string): void =>
    void attempt(() => writeFileSync(descriptor, `${line}\n`));

/** Prints the reply to a payload. It gives the launcher one of a few names for the code that has run. */
export function answerWith(handlers: Handlers, input: string): string {
  const args = process.argv.slice(2);
  const payload = readPayload(input, args);
  if (!payload || !handlers.has(payload.event)) return '';
  const reply = respond(handlers, payload, {
    args,
    env: process.env,
    cwd: attempt(() => process.cwd()) ?? '/',
    cli: join(import.meta.dirname, 'assay.cjs'),
    log: printTo(2),
  });
  if (reply) printTo(1)(JSON.stringify(reply));
  return `${payload.agent} ${payload.event} ${toolCallOf(payload).kind} ${reply ? 'answered' : 'silent'}`;
}
