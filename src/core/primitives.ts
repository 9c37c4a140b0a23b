import * as Schema from 'effect/Schema';

/** The SHA-256 of an artifact or of a ledger line. */
export const Hash = Schema.String.pipe(Schema.pattern(/^[0-9a-f]{64}$/)).annotations({ identifier: 'Hash' });

/** A git tree, commit or blob, in either of git's object formats. */
export const ObjectId = Schema.String.pipe(Schema.pattern(/^([0-9a-f]{40}|[0-9a-f]{64})$/)).annotations({
  identifier: 'ObjectId',
});

export const Count = Schema.NonNegativeInt;

export const Strings = Schema.Array(Schema.String);
