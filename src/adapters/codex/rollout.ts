import * as path from 'node:path';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { NO_USAGE, type Usage } from '../../core/work/agent-outcome.ts';
import type { FilesService } from '../../services/files.ts';
import { tagged } from '../agent-events.ts';
import { TokenCounts } from './events.ts';

const ROLLOUT_LIMIT_BYTES = 256 << 20;

const decodeRecord = Schema.decodeUnknownOption(
  Schema.parseJson(tagged('token_usage_record', { payload: Schema.Struct({ thread_token_usage: TokenCounts }) })),
);

/** Codex files a thread under the local date on which it began. */
function dayFolder(home: string, ms: number): string {
  const date = new Date(ms);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return path.join(home, 'sessions', ...parts.map((part) => String(part).padStart(2, '0')));
}

/** The tokens of a thread by Codex's own record of it, since the events of an unfinished turn give none. */
export const recordedUsage = (
  files: FilesService,
  home: string,
  thread: string,
  startMs: number,
): Effect.Effect<Usage> =>
  Effect.gen(function* () {
    // It may have begun just after midnight.
    for (const folder of [dayFolder(home, startMs), dayFolder(home, startMs + 3_600_000)]) {
      const name = (yield* files.children(folder)).find((each) => each.endsWith(`-${thread}.jsonl`));
      const bytes = name && (yield* files.read(path.join(folder, name), ROLLOUT_LIMIT_BYTES));
      if (!bytes) continue;
      const lines = new TextDecoder().decode(bytes).split('\n');
      const records = lines.flatMap((line) =>
        line.includes('token_usage_record') ? Option.toArray(decodeRecord(line)) : [],
      );
      return records.at(-1)?.payload.thread_token_usage ?? NO_USAGE;
    }
    return NO_USAGE;
  }).pipe(Effect.orElseSucceed(() => NO_USAGE));
