import type { Command, Frame } from '../../../../commands/frame/command.ts';
import type { Services } from '../../../../engine/program.ts';
import { add, importCommand } from './add.ts';
import { benchmark } from './benchmark.ts';
import { deleteCommand } from './delete.ts';
import { exportCommand } from './export.ts';
import { expire, govern } from './govern.ts';
import { ingest } from './ingest.ts';
import { prune, wipe } from './prune.ts';
import { list, queue, search, show } from './read.ts';
import { feedback, promote, reject } from './review.ts';
import { audit, reconcile, status } from './status.ts';

export const MEMORY_COMMANDS: ReadonlyArray<Command<Services | Frame>> = [
  add,
  importCommand,
  ingest,
  search,
  list,
  show,
  queue,
  promote,
  reject,
  feedback,
  deleteCommand,
  expire,
  govern,
  status,
  audit,
  reconcile,
  exportCommand,
  prune,
  wipe,
  benchmark,
];
