import { autodrive } from './autodrive.ts';
import { approve, init } from './init.ts';
import { run } from './run.ts';
import { status } from './status.ts';
import { focus, transition } from './transition.ts';

export const CAMPAIGN_COMMANDS = [init, approve, run, autodrive, status, focus, transition];
