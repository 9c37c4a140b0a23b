import type { Services } from '../../engine/program.ts';
import type { Command, Frame } from '../cli/command.ts';
import { BENCHMARK_COMMANDS } from './benchmark.ts';
import { exportCommand } from './export.ts';
import { prune, wipe } from './prune.ts';
import { RECORD_COMMANDS } from './records.ts';
import { audit, reconcile, status } from './status.ts';

export const MEMORY_COMMANDS: ReadonlyArray<Command<Services | Frame>> = [
  ...RECORD_COMMANDS,
  status,
  audit,
  reconcile,
  exportCommand,
  prune,
  wipe,
  ...BENCHMARK_COMMANDS,
];
