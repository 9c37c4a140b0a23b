import * as Effect from 'effect/Effect';
import { command, type Flag, flag } from '../../../../commands/frame/command.ts';
import { removedLine } from '../../../../commands/render/table.ts';
import { plural } from '../../../../core/text.ts';
import { pruneTraces } from '../../operations/traces/read.ts';

export const prune = command({
  name: 'traces prune',
  summary: 'Delete old traces from the disk',
  example: 'assay traces prune --older-than-days 30',
  flags: {
    olderThanDays: { ...flag.count('N', 'The age at which a trace goes; 0 takes all'), required: true } as Flag<number>,
    here: flag.switch("Only this repository's"),
    dryRun: flag.switch('Count what would go, and remove nothing'),
  },
  anywhere: true,
  run: ({ olderThanDays, here, dryRun }) =>
    Effect.gen(function* () {
      const removed = yield* pruneTraces({ older_than_days: olderThanDays, everywhere: !here, dryRun });
      const { traces, observations, damaged, tokens } = removed;
      const gone = [
        observations && `${plural(traces, 'trace')} (${plural(observations, 'observation')})`,
        damaged && plural(damaged, 'damaged record'),
        tokens && plural(tokens, 'token'),
      ].filter((each) => each !== 0);
      return { data: { dry_run: dryRun, removed }, text: removedLine(gone, dryRun) };
    }),
});
