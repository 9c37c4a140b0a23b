// `process.stdin` and `process.stdout` load Node's streams, which cost more than the hook's own work.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from './disk.ts';
import { respond } from './respond.ts';

const USAGE = `Usage: assay-hook [codex|claude] [--plugin] < PAYLOAD

Codex and Claude Code run this as a hook. Install it with \`assay plugin install\` or \`assay hooks install\`.`;

const printTo =
  (descriptor: number) =>
  (line: string): void =>
    void attempt(() => writeFileSync(descriptor, `${line}\n`));

const args = process.argv.slice(2);
if (args.includes('--help') || args.includes('-h')) {
  printTo(1)(USAGE);
} else {
  const reply = respond(() => readFileSync(0, 'utf8'), {
    args,
    env: process.env,
    cwd: attempt(() => process.cwd()) ?? '/',
    cli: join(import.meta.dirname, 'assay.cjs'),
    log: printTo(2),
  });
  if (reply) printTo(1)(JSON.stringify(reply));
}
