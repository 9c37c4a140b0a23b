import { it } from 'vitest';
import { walk } from './reader.ts';
import { SLOW_WALKS } from './walks.ts';

it.concurrent.for(Object.keys(SLOW_WALKS))('a reader can follow %s', (page, context) =>
  walk(context, page, SLOW_WALKS[page]),
);
