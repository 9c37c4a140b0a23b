import type { Command, Frame } from '../../../../commands/frame/command.ts';
import type { Services } from '../../../../engine/program.ts';
import { admit } from './admit.ts';
import { exportCommand } from './export.ts';
import { feedback, promote, restore, WITHDRAWALS } from './govern.ts';
import { history, list, show, stats } from './inspect.ts';
import { learn } from './learning.ts';
import { forget, preview, recipes } from './runtime.ts';
import { seed } from './seed.ts';

export const SKILL_COMMANDS: ReadonlyArray<Command<Services | Frame>> = [
  list,
  show,
  stats,
  seed,
  admit,
  promote,
  ...WITHDRAWALS,
  restore,
  history,
  feedback,
  exportCommand,
  preview,
  recipes,
  forget,
  learn,
];
