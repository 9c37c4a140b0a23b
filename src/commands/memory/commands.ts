import type { Services } from '../../engine/program.ts';
import type { Command, Frame } from '../cli/command.ts';
import { BENCHMARK_COMMANDS } from './benchmark.ts';
import { RECORD_COMMANDS } from './records.ts';

export const MEMORY_COMMANDS: ReadonlyArray<Command<Services | Frame>> = [...RECORD_COMMANDS, ...BENCHMARK_COMMANDS];
