import * as Schema from 'effect/Schema';
import { withQuickTest } from './quick-decoder.ts';

const IS_HEX_DIGIT = Uint8Array.from({ length: 128 }, (_, code) => Number(/[0-9a-f]/.test(String.fromCharCode(code))));

/** A regular expression takes twice as long, as the processor cannot foresee its branches. An ID often comes twice. */
function hexTest(short: number, long: number): (text: unknown) => boolean {
  let latest: string | undefined;
  return (text) => {
    if (typeof text !== 'string' || (text.length !== short && text.length !== long)) return false;
    if (text === latest) return true;
    let isHex = 1;
    for (let at = 0; at < text.length; at++) isHex &= IS_HEX_DIGIT[text.charCodeAt(at)] ?? 0;
    if (isHex) latest = text;
    return isHex === 1;
  };
}

/** The SHA-256 of an artifact or of a ledger line. */
export const Hash = withQuickTest(
  Schema.String.pipe(Schema.pattern(/^[0-9a-f]{64}$/)).annotations({ identifier: 'Hash' }),
  hexTest(64, 64),
);

/** A git tree, commit or blob, in either of git's object formats. */
const ObjectId = withQuickTest(
  Schema.String.pipe(Schema.pattern(/^([0-9a-f]{40}|[0-9a-f]{64})$/)).annotations({
    identifier: 'ObjectId',
  }),
  hexTest(40, 64),
);

export const Count = withQuickTest(Schema.NonNegativeInt, (input) => Number.isSafeInteger(input) && Number(input) >= 0);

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
