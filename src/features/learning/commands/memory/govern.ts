import * as Effect from 'effect/Effect';
import { command, flag } from '../../../../commands/frame/command.ts';
import { listed } from '../../../../commands/render/table.ts';
import { some } from '../../../../core/text.ts';
import { expireMemories, governMemories } from '../../operations/memory/review.ts';
import { memories } from './render.ts';

const DRY_RUN = flag.switch('Say what would change, and change nothing');

const expiredLine = (ids: ReadonlyArray<string>, dryRun: boolean): string =>
  ids.length
    ? `${dryRun ? 'Would expire' : 'Expired'} ${memories(ids.length)}: ${some(ids)}.`
    : 'No memory has newly expired.';

export const expire = command({
  name: 'memory expire',
  summary: 'Record which memories are past their time, in all projects',
  example: 'assay memory expire --dry-run',
  flags: { dryRun: DRY_RUN },
  anywhere: true,
  run: ({ dryRun }) =>
    Effect.map(expireMemories({ dryRun, everywhere: true }), (data) => ({
      data: { ...data, dry_run: dryRun },
      text: expiredLine(data.expired, dryRun),
    })),
});

export const govern = command({
  name: 'memory govern',
  summary: 'Merge near-duplicates and expire memories, in all projects',
  example: 'assay memory govern --dry-run',
  flags: { dryRun: DRY_RUN, ifDue: flag.switch('As in the background: at most daily, and sparing what you stated') },
  anywhere: true,
  run: ({ dryRun, ifDue }) =>
    Effect.map(governMemories({ dryRun, ifDue, everywhere: true }), (data) => {
      const mergers = data.merged.map(({ ids, into }) => `${some(ids)} into ${into}`);
      const merged = listed(dryRun ? 'Would merge:' : 'Merged:', mergers) || 'No memory repeats another.';
      const text = data.ran ? `${expiredLine(data.expired, dryRun)}\n${merged}` : 'It is not due.';
      return { data: { ...data, dry_run: dryRun }, text };
    }),
});
