// `process.stdin` and `process.stdout` load Node's streams, which cost more than the hook's own work.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readPayload } from '../core/hook/payload.ts';
import { attempt } from './disk.ts';
import { respond, useOf } from './respond.ts';

const USAGE = `Usage: assay-hook [codex|claude] [--plugin] < PAYLOAD

Codex and Claude Code run this as a hook. Install it with \`assay plugin install\` or \`assay hooks install\`.`;

const printTo =
  (descriptor: number) =>
  (line: string): void =>
    void attempt(() => writeFileSync(descriptor, `${line}\n`));

const args = process.argv.slice(2);
const wantsHelp = args.includes('--help') || args.includes('-h');
const payload = readPayload(wantsHelp ? null : attempt(() => readFileSync(0, 'utf8')), args);
const reply =
  payload &&
  respond(payload, {
    args,
    env: process.env,
    cwd: attempt(() => process.cwd()) ?? '/',
    cli: join(import.meta.dirname, 'assay.cjs'),
    log: printTo(2),
  });
if (wantsHelp) printTo(1)(USAGE);
if (reply) printTo(1)(JSON.stringify(reply));

/** For the launcher, which keeps the compiled code of each use. */
export const use: string = payload ? useOf(payload) : '';

// Quicker than letting Node take itself apart.
process.exit(0);
