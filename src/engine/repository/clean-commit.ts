// A work's branch keeps its passes. What lands or is pushed is made here, with the same files.

import * as Effect from 'effect/Effect';
import { accountOf, type FollowUp } from '../../core/commit/account.ts';
import { withTrailers, wordMessage } from '../../core/commit/message.ts';
import type { Style } from '../../core/commit/style.ts';
import type { CommitId, TreeId } from '../../core/primitives.ts';
import { ofType } from '../../core/streams/audit.ts';
import { plain } from '../../core/text.ts';
import type { TreeEdit } from '../../core/tree.ts';
import { type DossierState, inDossier } from '../../core/work/layout.ts';
import { endsOf } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { fromFeatures } from '../feature.ts';
import { holderOf, workTip } from '../git/refs.ts';
import { dossiersAfterMerge, dossiersIn, mergeFrom, otherDossiers, pointAt } from '../git/trees.ts';
import { type History, readHistory } from '../ledger/history.ts';
import { privacyAt, privacyScopeOf } from '../privacy/carry.ts';
import { leakedBy } from '../privacy/leaks.ts';
import { maskTyped, type SecretFinder, secretFinder } from '../privacy/mask.ts';
import { collect, type Program } from '../program.ts';
import { dossierEdits } from './dossier.ts';
import { storedText } from './facts.ts';
import { styleAt } from './wording.ts';

export interface CleanCommit {
  /** The first is the one that it goes on top of. */
  readonly parents: ReadonlyArray<CommitId>;
  /** The base that `tree` stands on. It gives the style, and other works' dossiers. */
  readonly base: CommitId;
  /** An evidence tree. */
  readonly tree: TreeId;
  /** The operator's, which beats the spec's. Trailers are added all the same. */
  readonly message?: string;
  /** For a further commit on a pull request. */
  readonly followUp?: FollowUp;
}

/** An evidence tree with the dossiers that belong beside it. */
export const withDossiers = (history: History, base: CommitId, tree: TreeId, state: DossierState): Program<TreeId> =>
  Effect.gen(function* () {
    const { work } = history;
    const tip = yield* workTip(work);
    return yield* Git.edit(tree, [
      ...(yield* dossiersAfterMerge(work, base, tip)),
      ...(yield* dossierEdits(history, yield* holderOf(work.branch), [base, tip], state)),
    ]);
  });

/** What the commits of one landing share. */
interface Pen {
  readonly style: Style;
  readonly find: SecretFinder;
  readonly signOff: string | null;
}

/** For the change between two evidence trees. */
const worded = (pen: Pen, history: History, from: TreeId, to: TreeId, followUp?: FollowUp): Program<string> =>
  Effect.gen(function* () {
    const { work } = history;
    // Masked before anything is cut or wrapped, since a part of a secret is not recognised.
    const mask = (text = ''): Program<string> => maskTyped(plain(text), pen.find);
    const { lastPass, spec } = work;
    const masked = {
      ...work,
      spec: { ...spec, title: yield* mask(spec.title) },
      lastPass: lastPass && {
        ...lastPass,
        summary: yield* mask(lastPass.summary),
        commit: yield* mask(lastPass.commit),
      },
    };
    const account = accountOf(
      { ...history, work: masked },
      yield* mask((yield* storedText(work, spec.texts.brief)) ?? ''),
      yield* Git.changes(from, to),
      followUp && { title: yield* mask(followUp.title), why: yield* mask(followUp.why) },
    );
    return yield* mask(wordMessage(pen.style, account));
  });

const trailersOf = ({ work, head }: History): ReadonlyArray<string> => [
  `Assay-Work: ${work.id}`,
  `Assay-Evidence: sha256:${head.hash}`,
];

const write = (
  { signOff }: Pen,
  commit: { readonly tree: TreeId; readonly parents: ReadonlyArray<CommitId> },
  text: string,
  trailers: ReadonlyArray<string>,
): Program<CommitId> =>
  Git.commit({
    ...commit,
    message: withTrailers(text, [...trailers, ...(signOff ? [`Signed-off-by: ${signOff}`] : [])]),
    maySign: true,
  });

/** A work that is part of another, and the evidence trees before and after its commit. */
interface Part {
  readonly history: History;
  readonly from: TreeId;
  readonly to: TreeId;
}

/** Makes a merged work's change anew on another tree. A file in which the two conflict is taken from `proven`. */
const replayed = ({ work, events }: History, onto: TreeId, proven: TreeId): Program<TreeId> =>
  Effect.gen(function* () {
    const landing = work.merged?.by === 'assay' ? ofType(events, 'merge_started').at(-1)?.data : undefined;
    const { from, to } = landing ?? { from: endsOf(work).base.commit, to: endsOf(work).candidate };
    if ((yield* pointAt(work, from)).tree === onto) return to.tree;
    const { tree, conflicts } = yield* mergeFrom(work, from, onto, to.tree);
    const resolved = conflicts.length ? yield* Git.changes(tree, proven) : [];
    return yield* Git.edit(
      tree,
      resolved.flatMap(({ path, after }): TreeEdit[] =>
        conflicts.includes(path) ? [after ?? { path, remove: true }] : [],
      ),
    );
  });

/** Those that change something. There are none if one would show a secret that a later one took out. */
const partsOf = ({ work }: History, { base, tree }: CleanCommit): Program<ReadonlyArray<Part>> =>
  Effect.gen(function* () {
    const ids = yield* collect(yield* fromFeatures('partsOf'), (of) => of(work));
    if (!ids.length) return [];
    const privacy = yield* privacyAt(yield* privacyScopeOf(work));
    const isGuarded = privacy.files.length > 0 || privacy.secrets.length > 0;
    const parts: Part[] = [];
    let from = (yield* pointAt(work, base)).tree;
    for (const id of ids) {
      const history = yield* readHistory(id);
      const to = yield* replayed(history, from, tree);
      if (isGuarded && (yield* leakedBy(work, privacy, base, { id: to, parents: [from] })).length) return [];
      if (to !== from) parts.push({ history, from, to });
      from = to;
    }
    return parts;
  });

/** A commit for each part, with its dossier, and one more for whatever else the whole has. */
const commitParts = (pen: Pen, whole: History, parts: ReadonlyArray<Part>, request: CleanCommit): Program<CommitId> =>
  Effect.gen(function* () {
    const { work, head } = whole;
    const { base, tree } = request;
    const complete = yield* withDossiers(whole, base, tree, 'completed');
    const brought = yield* dossiersIn(work.spec.directory, complete);
    const dossiers = [...(yield* otherDossiers(work, base))];
    const end = parts.at(-1)?.to ?? tree;
    let parent = base;
    for (const part of parts) {
      const { history, from, to } = part;
      dossiers.push(...brought.filter(({ path }) => inDossier(work.spec.directory, history.work.id, path)));
      // Only the whole's evidence is about the tree that the base ends with.
      const isLast = part === parts.at(-1) && end === tree;
      const ofWhole = isLast ? [`Assay-Campaign: ${work.id}`, `Assay-Campaign-Evidence: sha256:${head.hash}`] : [];
      const commit = { tree: isLast ? complete : yield* Git.edit(to, dossiers), parents: [parent] };
      parent = yield* write(pen, commit, yield* worded(pen, history, from, to), [...trailersOf(history), ...ofWhole]);
    }
    if (end === tree) return parent;
    const followUp = { title: `Make the features of ${work.spec.campaign?.name} work together`, why: '' };
    const text = yield* worded(pen, whole, end, tree, followUp);
    return yield* write(pen, { tree: complete, parents: [parent] }, text, trailersOf(whole));
  });

/**
 * Moves no ref, and signs if git is set to sign. A work that is made of others, goes straight onto its base and has no
 * message of the operator's gets a commit for each of them. The last is returned.
 */
export const cleanCommit = (history: History, request: CleanCommit): Program<CommitId> =>
  Effect.gen(function* () {
    const { work } = history;
    const { parents, base, tree, followUp } = request;
    const pen = { style: yield* styleAt(base), find: secretFinder(work), signOff: yield* Git.signOff };
    const typed = request.message ?? (followUp ? undefined : work.spec.message);
    const maySplit = typed === undefined && !followUp && parents.every((parent) => parent === base);
    const parts = maySplit ? yield* partsOf(history, request) : [];
    if (parts.length) return yield* commitParts(pen, history, parts, request);

    const [only = base, other] = parents;
    const text =
      typed === undefined
        ? yield* worded(pen, history, (yield* pointAt(work, other ? base : only)).tree, tree, followUp)
        : yield* maskTyped(plain(typed).trim(), pen.find);
    const trailers = [
      ...(work.spec.issue && typed === undefined ? [`Refs: ${work.spec.issue.url}`] : []),
      ...trailersOf(history),
    ];
    // A campaign's own dossier arrives archived, which spares a commit.
    const state = work.spec.campaign?.feature === null ? 'completed' : 'active';
    return yield* write(pen, { tree: yield* withDossiers(history, base, tree, state), parents }, text, trailers);
  });
