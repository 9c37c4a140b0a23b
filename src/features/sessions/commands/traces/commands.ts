import type { Command, Frame } from '../../../../commands/frame/command.ts';
import type { Services } from '../../../../engine/program.ts';
import { audit } from './audit.ts';
import { drain } from './drain.ts';
import { events } from './events.ts';
import { exportCommand } from './export.ts';
import { list } from './list.ts';
import { prune } from './prune.ts';
import { show } from './show.ts';
import { summary } from './summary.ts';

export const TRACE_COMMANDS: ReadonlyArray<Command<Services | Frame>> = [
  list,
  show,
  events,
  summary,
  audit,
  exportCommand,
  prune,
  drain,
];
