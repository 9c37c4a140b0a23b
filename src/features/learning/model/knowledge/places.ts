import { KNOWLEDGE } from '../../../../core/places.ts';

/** `<kind>/<hex digit>.jsonl`, each line a hash and a salted text. */
export const TEXTS = `${KNOWLEDGE}/texts`;

/** A cache. Raise the number with any change to its tables or its words: a new name means a rebuild. */
export const RECALL_INDEX = `${KNOWLEDGE}/recall-v1.sqlite`;

/** Each of those kinds has one stream, for all of the user's projects. */
export const SOLE_STREAM = 'all';

/** Under `ASSAY_HOME`: `<project>.json`, the turns that the background worker has read. */
export const WORKER_NOTES = 'worker';
