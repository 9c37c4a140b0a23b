// Finding, here or on a remote, the evidence that belongs to a commit. A ref holds every round of a work, and
// somebody else's work may have had the same name.

import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { digest } from '../../core/digest.ts';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import { readStatement, STATEMENT_FILE, type Statement } from '../../core/evidence/statement.ts';
import type { CommitId, TreeId, WorkId } from '../../core/primitives.ts';
import { shellWord } from '../../core/shell/quote.ts';
import { oneLine, shortId } from '../../core/text.ts';
import { joinPath } from '../../core/tree.ts';
import { dossierPath, LEDGER_COPY } from '../../core/work/layout.ts';
import type { Point } from '../../core/work/records.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { pinRef } from '../git/refs.ts';
import { type History, historyOf } from '../ledger/history.ts';
import { collect, type Program } from '../program.ts';
import { note } from '../progress.ts';
import { evidenceRef } from './evidence.ts';

/** A remote's name or address, or `null` for this repository. */
export type Place = string | null;

export interface Evidence {
  /** The commit that holds the dossier. */
  readonly commit: CommitId;
  readonly history: History;
  /** `null` for the dossier of a work that was neither landed nor published. */
  readonly statement: Statement | null;
  readonly signer: string | null;
}

export interface Wanted {
  readonly id: WorkId;
  readonly tree: TreeId;
  /** The hash of a line that the ledger must have. */
  readonly line: string | null;
  /** An `allowed_signers` text, if one of them must have signed. */
  readonly signers: string | null;
}

const MOST_ROUNDS = 100;
const PUBLISH_AGAIN = 'Have its author publish the work again.';

export const hasLine = ({ text }: History, hash: string): boolean =>
  text.split('\n').some((line) => digest(line) === hash);

/** The remote that was named or else all of them, `origin` first. */
export const remotesToAsk = (from?: string): Program<ReadonlyArray<string>> =>
  from === undefined
    ? Effect.map(Git.remotes, (remotes) =>
        remotes.map(({ name }) => name).sort((a, b) => Number(b === 'origin') - Number(a === 'origin')),
      )
    : Effect.succeed([from]);

const commitsAt = (place: Place, refs: ReadonlyArray<string>): Program<ReadonlyArray<CommitId | null>> =>
  place === null ? Git.resolveAll(refs) : Git.fetch({ name: place }, refs);

const pathOf = (id: WorkId, name: string): Program<string> =>
  Effect.map(Project, ({ directory }) => joinPath(dossierPath(directory, id), name));

interface Round {
  readonly commit: CommitId;
  readonly statement: Statement;
}

/** Newest first. */
const roundsOf = (id: WorkId, tip: CommitId | null): Program<ReadonlyArray<Round>> =>
  Effect.gen(function* () {
    const path = yield* pathOf(id, STATEMENT_FILE);
    const commits = tip ? yield* Git.history(tip, path) : [];
    return yield* collect(commits.slice(0, MOST_ROUNDS), (commit) =>
      Effect.map(Git.read(commit, [path]), ([text]) => {
        const statement = readStatement(text ?? '');
        return statement ? [{ commit, statement }] : [];
      }),
    );
  });

/** The commit that was last landed or published from this repository. */
export const lastPublished = (id: WorkId): Program<Point | null> =>
  Effect.gen(function* () {
    const [last] = yield* roundsOf(id, yield* Git.resolve(evidenceRef(id)));
    return last ? { commit: last.statement.commit, tree: last.statement.tree } : null;
  });

/** Evidence lies under the folder of its project, and is looked for under this one's. */
const otherProject = (id: WorkId, tip: CommitId): Program<ReadonlyArray<AssayError>> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const end = `/${joinPath(dossierPath('', id), STATEMENT_FILE)}`;
    const file = (yield* Git.files(tip)).find(({ path }) => `/${path}`.endsWith(end));
    const folder = file?.path.slice(0, -end.length);
    if (folder === undefined || folder === directory) return [];
    const root = oneLine(folder ? joinPath(checkout, folder) : checkout, Infinity);
    const hint = `Run \`assay work verify ${id} --project-root ${shellWord(root)}\`.`;
    return [failure('not_found', `${id} is a work of the project in ${root}.`, hint)];
  });

const historyIn = (id: WorkId, commit: CommitId): Program<History | null> =>
  Effect.gen(function* () {
    const path = yield* pathOf(id, LEDGER_COPY);
    const [text] = yield* Git.read(commit, [path]);
    const { work, ...found } = yield* historyOf(id, { file: `${shortId(commit)}:${path}`, text: text ?? '' }).pipe(
      // There is no ledger of this repository's to repair.
      Effect.mapError(({ issues }) => errorOf(issues.map((each) => ({ ...each, hint: PUBLISH_AGAIN })))),
    );
    return work && { ...found, work, live: false };
  });

const signerOf = ({ signed, signatures }: Statement, signers: string): Program<string | null> =>
  Effect.gen(function* () {
    for (const signature of signatures) {
      const signer = yield* Git.signerOf(signed, signature, signers);
      if (signer !== null) return signer;
    }
    return null;
  });

export const notSigned = (id: WorkId): AssayError =>
  failure(
    'signature_invalid',
    `The evidence of ${id} is not signed.`,
    'It is signed when the work lands or is published, if git has `gpg.format = ssh` and a `user.signingKey`.',
  );

const strangeSigner = (id: WorkId): AssayError =>
  failure(
    'signature_invalid',
    `The evidence of ${id} has no valid signature by a listed key.`,
    'If you trust its author, add their public key to the list of signers.',
  );

const aboutAnother = ({ id, tree }: Wanted, about: Pick<Statement, 'commit' | 'tree'>): AssayError =>
  failure(
    'evidence_stale',
    `The evidence of ${id} is for tree ${shortId(about.tree)} of commit ${shortId(about.commit)}, and not for tree ${shortId(tree)}.`,
    'Check that commit out. A later edit must be taken into the work, where that was done, and published again.',
  );

const lacksLine = ({ id, line }: Wanted): AssayError =>
  failure(
    'evidence_stale',
    `The commit names the evidence sha256:${shortId(line ?? '')}, which no ledger of ${id} that was found has.`,
    `Have its author push ${evidenceRef(id)}, or name their repository with --from.`,
  );

/** Why something that was found will not do is the error. */
const accept = (wanted: Wanted, { commit, statement }: Round): Program<Evidence> =>
  Effect.gen(function* () {
    const { id, line, signers } = wanted;
    const signer = signers === null ? null : yield* signerOf(statement, signers);
    if (signers !== null && signer === null) {
      return yield* statement.signatures.length ? strangeSigner(id) : notSigned(id);
    }
    const history = yield* historyIn(id, commit);
    if (history?.head.hash !== statement.ledger) {
      const message = `The ledger in the evidence of ${id} is not the one that its statement names.`;
      return yield* failure('ledger_tampered', message, PUBLISH_AGAIN);
    }
    return line === null || hasLine(history, line) ? { commit, history, statement, signer } : yield* lacksLine(wanted);
  });

const acceptDossier = (wanted: Wanted, commit: CommitId): Program<Evidence | null> =>
  Effect.gen(function* () {
    const history = yield* historyIn(wanted.id, commit);
    const candidate = history?.work.candidate;
    if (!history || !candidate) return null;
    if (candidate.tree !== wanted.tree) return yield* aboutAnother(wanted, candidate);
    if (wanted.signers !== null) return yield* notSigned(wanted.id);
    if (wanted.line !== null && !hasLine(history, wanted.line)) return yield* lacksLine(wanted);
    return { commit, history, statement: null, signer: null };
  });

/**
 * The newest evidence that will do, from the first place that has any. `null` if none knows the work. Remotes should
 * come first, since a tree may have newer evidence than what was fetched before.
 */
export const findEvidence = (wanted: Wanted, places: ReadonlyArray<Place>): Program<Evidence | null> =>
  Effect.gen(function* () {
    const { id, tree } = wanted;
    // Why evidence about this tree will not do, why a remote gave none, and what else there is evidence about.
    const [objections, outages, others]: [AssayError[], AssayError[], AssayError[]] = [[], [], []];
    for (const place of places) {
      const tips = yield* Effect.either(commitsAt(place, [evidenceRef(id), pinRef(id, 'dossier')]));
      if (Either.isLeft(tips)) {
        outages.push(tips.left);
        continue;
      }
      const [tip = null, dossier] = tips.right;
      const rounds = yield* roundsOf(id, tip);
      const tries = rounds.flatMap((round) => (round.statement.tree === tree ? [accept(wanted, round)] : []));
      if (rounds[0]) others.push(aboutAnother(wanted, rounds[0].statement));
      else if (tip) others.push(...(yield* otherProject(id, tip)));
      for (const attempt of [...tries, ...(dossier ? [acceptDossier(wanted, dossier)] : [])]) {
        const found = yield* Effect.either(attempt);
        if (Either.isLeft(found)) (tries.length ? objections : others).push(found.left);
        else if (found.right) {
          for (const { message } of outages) yield* note(message);
          return found.right;
        }
      }
    }
    // A remote that did not answer may have what is wanted.
    const [reason] = [...objections, ...outages, ...others];
    return reason ? yield* reason : null;
  });

/** The work that has evidence about a tree. */
export const workAbout = (tree: TreeId, places: ReadonlyArray<Place>): Program<WorkId | null> =>
  Effect.gen(function* () {
    const askAt = (place: Place): Program<WorkId | null> =>
      Effect.gen(function* () {
        const refs = yield* place === null ? Git.refs('refs/assay/') : Git.remoteRefs({ name: place }, 'refs/assay/');
        const ids = refs.flatMap((ref) => /^refs\/assay\/([^/]+)\/evidence$/.exec(ref)?.[1] ?? []);
        const tips = ids.length ? yield* commitsAt(place, ids.map(evidenceRef)) : [];
        for (const [at, id] of ids.entries()) {
          if ((yield* roundsOf(id, tips[at] ?? null)).some(({ statement }) => statement.tree === tree)) return id;
        }
        return null;
      });
    let outage: AssayError | null = null;
    for (const place of places) {
      const found = yield* Effect.either(askAt(place));
      if (Either.isLeft(found)) outage ??= found.left;
      else if (found.right !== null) return found.right;
    }
    return outage ? yield* outage : null;
  });
