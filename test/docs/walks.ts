import { LIBRARY_WALKS } from './library-walks.ts';
import { SESSION_WALKS } from './session-walks.ts';
import { WORK_WALKS } from './work-walks.ts';

export const SLOW_WALKS = { ...WORK_WALKS, ...SESSION_WALKS, ...LIBRARY_WALKS };
