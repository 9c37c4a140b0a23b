import { arg, flag, type Values } from '../../../../commands/frame/command.ts';
import type { TraceFilter } from '../../operations/traces/read.ts';

const USUALLY_SHOWN = 20;

export const ONE_TRACE = { id: arg.optional('A trace, or the start of its ID (default: the latest)') };

export const ANY_TRACE = { id: arg.optional('Only this trace') };

export const FILTER_FLAGS = {
  sessionId: flag.text('ID', 'Only this session'),
  here: flag.switch('Only this repository'),
};

export const PAGE_FLAGS = {
  ...FILTER_FLAGS,
  last: flag.count('N', `How many (default: ${USUALLY_SHOWN}, or all with --json)`, { min: 1 }),
};

export const filterOf = ({ id, sessionId, here }: Values<typeof FILTER_FLAGS> & { id?: string }): TraceFilter => ({
  id,
  session_id: sessionId,
  everywhere: !here,
});

export const noTraces = ({ sessionId, here }: Values<typeof FILTER_FLAGS>): string =>
  here || sessionId !== undefined
    ? 'No trace matches.'
    : 'There are no traces. Hooks record them; `assay doctor` tells whether they fire.';

export const lastOf = (last: number | undefined, json: boolean): number | undefined =>
  last ?? (json ? undefined : USUALLY_SHOWN);
