import type { Services } from '../../engine/program.ts';
import type { Command, Frame } from '../cli/command.ts';
import { LEARNING_COMMANDS } from './learning.ts';
import { RUNTIME_COMMANDS } from './runtime.ts';
import { STORED_COMMANDS } from './stored.ts';

export const SKILL_COMMANDS: ReadonlyArray<Command<Services | Frame>> = [
  ...STORED_COMMANDS,
  ...RUNTIME_COMMANDS,
  ...LEARNING_COMMANDS,
];
