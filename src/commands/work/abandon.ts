import * as Effect from 'effect/Effect';
import { abandonWork } from '../../engine/operations/work/abandon.ts';
import { command, flag } from '../frame/command.ts';
import { WORK_ID } from '../parameters.ts';
import { replyWith } from '../render/work.ts';

export const abandon = command({
  name: 'work abandon',
  summary: 'Give a work up; a ref keeps all of it',
  example: 'assay work abandon csv-newlines --reason "Replaced by a library"',
  args: { id: WORK_ID },
  flags: { reason: flag.text('TEXT', 'Why; it goes into the journal') },
  run: ({ id, reason }) =>
    Effect.flatMap(abandonWork(id, { reason }), ({ ref, ...report }) =>
      replyWith(report, () => `Abandoned ${id}. Its files are kept at ${ref}.`, { ref }),
    ),
});
