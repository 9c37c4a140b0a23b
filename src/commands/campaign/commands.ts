import { approve, init } from './init.ts';
import { status } from './status.ts';
import { focus, transition } from './transition.ts';

export const CAMPAIGN_COMMANDS = [init, approve, status, focus, transition];
