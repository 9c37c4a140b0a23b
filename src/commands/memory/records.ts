import type { Services } from '../../engine/program.ts';
import type { Command, Frame } from '../cli/command.ts';
import { add, importCommand } from './add.ts';
import { deleteCommand } from './delete.ts';
import { expire, govern } from './govern.ts';
import { ingest } from './ingest.ts';
import { list, queue, search, show } from './read.ts';
import { feedback, promote, reject } from './review.ts';

export const RECORD_COMMANDS: ReadonlyArray<Command<Services | Frame>> = [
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
];
