import * as Schema from 'effect/Schema';

/** The SHA-256 of an artifact or of a ledger line. */
export const Hash = Schema.String.pipe(Schema.pattern(/^[0-9a-f]{64}$/)).annotations({ identifier: 'Hash' });

/** A git tree, commit or blob, in either of git's object formats. */
const ObjectId = Schema.String.pipe(Schema.pattern(/^([0-9a-f]{40}|[0-9a-f]{64})$/)).annotations({
  identifier: 'ObjectId',
});

export const Count = Schema.NonNegativeInt;

export const Strings = Schema.Array(Schema.String);

/** A plain string passes for any kind of ID, so that callers need no casts. An ID of one kind passes for no other. */
export type Branded<Kind extends string> = string & { readonly __brand?: Kind };

export type WorkId = Branded<'work'>;

export type TreeId = Branded<'tree'>;
export const TreeId: Schema.Schema<TreeId, string> = ObjectId;

export type CommitId = Branded<'commit'>;
export const CommitId: Schema.Schema<CommitId, string> = ObjectId;

/** Git takes a commit for its tree. */
export type Treeish = TreeId | CommitId;
