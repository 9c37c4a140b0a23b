// What a stranger is told of a work: an in-toto statement in a DSSE envelope.

import * as Either from 'effect/Either';
import * as Encoding from 'effect/Encoding';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { LedgerHead } from '../ledger/chain.ts';
import { CommitId, Hash, TreeId } from '../primitives.ts';
import { caveatsOf, checksOf, isProven } from '../work/evidence.ts';
import { assess } from '../work/gate.ts';
import type { Point } from '../work/records.ts';
import { currentReview, resultsOf, type Work } from '../work/state.ts';

export const STATEMENT_FILE = 'statement.json';

const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
const PAYLOAD_TYPE = 'application/vnd.in-toto+json';
const PREDICATE_TYPE = 'urn:assay:evidence:v1';

/** `point` has passed the work's checks on top of the commit `base`. */
export function statementOf(work: Work, head: LedgerHead, point: Point, base: CommitId): string {
  const review = currentReview(work);
  const merged = resultsOf(work, 'merged', point.tree);
  const statement = {
    _type: STATEMENT_TYPE,
    subject: [
      { name: 'tree', digest: { gitTree: point.tree } },
      { name: 'commit', digest: { gitCommit: point.commit } },
    ],
    predicateType: PREDICATE_TYPE,
    predicate: {
      work: { id: work.id, title: work.spec.title },
      ledger: { events: head.seq, sha256: head.hash },
      base: { gitCommit: base },
      checks: checksOf(work).map(({ validation: { id, command }, after }) => {
        const result = merged.find((each) => each.id === id) ?? (after?.tree === point.tree ? after : null);
        return { id, command, status: result?.status ?? null };
      }),
      review: review && { result: review.result, gitTree: review.tree, met: review.met },
      // A draft may be published while it awaits approval.
      obstacles: assess(work).map(({ code }) => code),
      proven: isProven(work),
      notProven: caveatsOf(work),
    },
  };
  return JSON.stringify(statement, null, 2);
}

/** DSSE's pre-authentication encoding, which is what is signed. */
export const signedText = (payload: string): string =>
  `DSSEv1 ${PAYLOAD_TYPE.length} ${PAYLOAD_TYPE} ${new TextEncoder().encode(payload).length} ${payload}`;

export function envelopeOf(payload: string, signature: string | null): string {
  const signatures = signature === null ? [] : [{ sig: Encoding.encodeBase64(signature) }];
  return `${JSON.stringify({ payloadType: PAYLOAD_TYPE, payload: Encoding.encodeBase64(payload), signatures }, null, 2)}\n`;
}

const Envelope = Schema.parseJson(
  Schema.Struct({
    payloadType: Schema.Literal(PAYLOAD_TYPE),
    payload: Schema.String,
    signatures: Schema.Array(Schema.Struct({ sig: Schema.String })),
  }),
);

/** The part that verification goes by. The rest is worked out again from the ledger. */
const Payload = Schema.parseJson(
  Schema.Struct({
    _type: Schema.Literal(STATEMENT_TYPE),
    subject: Schema.Tuple(
      Schema.Struct({ digest: Schema.Struct({ gitTree: TreeId }) }),
      Schema.Struct({ digest: Schema.Struct({ gitCommit: CommitId }) }),
    ),
    predicateType: Schema.Literal(PREDICATE_TYPE),
    predicate: Schema.Struct({
      ledger: Schema.Struct({ sha256: Hash }),
      base: Schema.Struct({ gitCommit: CommitId }),
    }),
  }),
);

export interface Statement extends Point {
  /** The hash of the ledger's last line. */
  readonly ledger: string;
  readonly base: CommitId;
  readonly signed: string;
  readonly signatures: ReadonlyArray<string>;
}

/** DSSE allows either alphabet. */
const fromBase64 = (text: string): string =>
  Encoding.decodeBase64String(text).pipe(
    Either.orElse(() => Encoding.decodeBase64UrlString(text)),
    Either.getOrElse(() => ''),
  );

/** `null` for a text that is no envelope around a statement of Assay's. Checks no signature. */
export function readStatement(text: string): Statement | null {
  const envelope = Option.getOrNull(Schema.decodeUnknownOption(Envelope)(text));
  const payload = fromBase64(envelope?.payload ?? '');
  const statement = Option.getOrNull(Schema.decodeUnknownOption(Payload)(payload));
  if (!envelope || !statement) return null;
  const [tree, commit] = statement.subject;
  return {
    tree: tree.digest.gitTree,
    commit: commit.digest.gitCommit,
    ledger: statement.predicate.ledger.sha256,
    base: statement.predicate.base.gitCommit,
    signed: signedText(payload),
    signatures: envelope.signatures.map(({ sig }) => fromBase64(sig)),
  };
}

/** What a commit says of itself. A squash of several commits holds the trailers of each, and the last count. */
export function trailersIn(message: string): { readonly work: string | null; readonly ledger: string | null } {
  const last = (pattern: RegExp): string | null => [...message.matchAll(pattern)].at(-1)?.[1] ?? null;
  return {
    work: last(/^[ \t]*Assay-(?:Work|Campaign): *(\S+)\s*$/gm),
    ledger: last(/^[ \t]*Assay-(?:Campaign-)?Evidence: *sha256:([0-9a-f]{64})\s*$/gm),
  };
}
