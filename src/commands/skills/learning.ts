import type { Services } from '../../engine/program.ts';
import type { Command, Frame } from '../cli/command.ts';

export const LEARNING_COMMANDS: ReadonlyArray<Command<Services | Frame>> = [];
