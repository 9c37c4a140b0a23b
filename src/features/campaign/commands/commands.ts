import { add } from './add.ts';
import { autodrive } from './autodrive.ts';
import { CHANGE_COMMANDS } from './change.ts';
import { checkpoint } from './checkpoint.ts';
import { contract } from './contract.ts';
import { approve, init } from './init.ts';
import { reset } from './reset.ts';
import { run } from './run.ts';
import { next, status, summary, validate } from './status.ts';
import { focus, transition } from './transition.ts';

export const CAMPAIGN_COMMANDS = [
  init,
  approve,
  run,
  autodrive,
  status,
  summary,
  validate,
  next,
  add,
  focus,
  transition,
  contract,
  checkpoint,
  ...CHANGE_COMMANDS,
  reset,
];
