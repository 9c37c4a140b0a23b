// Finding a work on its base, where a merge, a squash or a rebase may have put it, with or without a dossier.

import * as Effect from 'effect/Effect';
import type { CommitId } from '../../core/primitives.ts';
import { pathsOf } from '../../core/tree.ts';
import { holdsDespiteEdits, type Witness, worksNamedIn } from '../../core/work/holding.ts';
import { dossierPath, hasDossierRef } from '../../core/work/layout.ts';
import { endsOf, type Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { baseRefOf } from '../git/refs.ts';
import { mergeFrom, mergeTrees, pointAt } from '../git/trees.ts';
import { copiesOn } from '../ledger/copies.ts';
import type { Program } from '../program.ts';

const MOST_LANDINGS_TRIED = 20;

/** What `git revert` writes in a commit's message. */
export const REVERTS = 'This reverts commit ';

type Commits = ReadonlyArray<{ readonly id: string; readonly message: string }>;

const revertedIn = (commits: Commits): ReadonlySet<string> =>
  new Set(
    commits.flatMap(({ id, message }) =>
      message
        .split(REVERTS)
        .slice(1)
        .map((rest) => rest.slice(0, id.length)),
    ),
  );

/** The commits of `tip` from `oldest` on, less those that one of them reverts. */
export const unrevertedSince = (oldest: string, tip: CommitId): Program<ReadonlySet<string>> =>
  Effect.gen(function* () {
    if (!(yield* Git.resolve(oldest))) return new Set<string>();
    const since = yield* Git.commitsSince(oldest, tip);
    const all = [...since.map(({ id }) => id), ...((yield* Git.isAncestor(oldest, tip)) ? [oldest] : [])];
    const reverted = revertedIn(since);
    return new Set(all.filter((id) => !reverted.has(id)));
  });

/** Whether the base has the dossier that the candidate brings along. */
export const hasDossier = (work: Work): Program<boolean> =>
  Effect.map(copiesOn(work, work.baseBranch), (copies) =>
    copies.some(({ text }) => work.candidate && text.includes(work.candidate.tree)),
  );

const changedPaths = (work: Work): Program<ReadonlyArray<string>> =>
  Effect.map(Git.changes(endsOf(work).base.tree, endsOf(work).candidate.tree), pathsOf);

/** Whether none of the change is in a commit, so that taking it out would change nothing. */
export const lacksChange = (work: Work, commit: CommitId): Program<boolean> =>
  Effect.gen(function* () {
    const { base, candidate } = work;
    if (!base || !candidate) return false;
    const differing = new Set(pathsOf(yield* Git.changes(candidate.commit, commit)));
    const paths = yield* changedPaths(work);
    if (paths.some((path) => !differing.has(path))) return false;
    // A merge could take a file that is gone for one that was renamed to a like one.
    const moved = new Set(pathsOf(yield* Git.changes(base.commit, commit)));
    if (paths.length && !paths.some((path) => moved.has(path))) return true;
    const { tree, conflicts } = yield* mergeFrom(work, candidate.commit, commit, base.commit);
    return !conflicts.length && tree === (yield* pointAt(work, commit)).tree;
  });

/** Whether a commit has all of the change: merging it would add nothing, or only clash with edits made on top of it. */
const holdsChange = (work: Work, commit: CommitId, witness: Witness): Program<boolean> =>
  Effect.gen(function* () {
    const { base, candidate } = endsOf(work);
    const [paths, own] = [yield* changedPaths(work), (yield* pointAt(work, commit)).tree];
    const moved = new Set(pathsOf(yield* Git.changes(base.tree, own)));
    if (paths.some((path) => !moved.has(path))) return false;
    const { tree, conflicts } = yield* mergeTrees(work, commit, candidate.commit);
    if ((yield* Git.changes(own, tree)).some(({ path }) => !conflicts.includes(path))) return false;
    if (!conflicts.length) return true;

    const passes = (yield* Git.commitsSince(base.commit, candidate.commit))
      .slice(-MOST_LANDINGS_TRIED)
      .map(({ id }) => id);
    const texts = yield* Effect.forEach([base.tree, candidate.tree, own, ...passes], (each) =>
      Git.read(each, conflicts),
    );
    const files = conflicts.map((_, at) => {
      const [before = null, after = null, landed = null, ...earlier] = texts.map((each) => each[at] ?? null);
      return { before, after, landed, earlier: [...new Set(earlier)] };
    });
    return holdsDespiteEdits(
      files,
      paths.some((path) => !conflicts.includes(path)),
      witness,
    );
  });

/** Those of the commits that change the work's first file. A landing changes every file, so any one finds it. */
const touchingChange = (work: Work, commits: Commits, tip: CommitId): Program<Commits> =>
  Effect.gen(function* () {
    const [first] = yield* changedPaths(work);
    const touching = new Set(first ? yield* Git.history(tip, first) : []);
    return commits.filter(({ id }) => touching.has(id));
  });

/** By its trailer, or by the list of commits in git's own message for a squash. */
const namesWork = ({ id, candidate }: Work, message: string): boolean =>
  worksNamedIn(message).includes(id) || (candidate !== null && message.includes(`commit ${candidate.commit}`));

const findLanding = (work: Work, tip: CommitId, isClaimed: boolean): Program<string | null> =>
  Effect.gen(function* () {
    const { base, candidate } = endsOf(work);
    const withDossier = hasDossierRef(work.spec)
      ? []
      : yield* Git.history(tip, dossierPath(work.spec.directory, work.id));
    const since = (yield* Git.resolve(base.commit)) ? yield* Git.commitsSince(base.commit, tip) : [];
    const reverted = revertedIn(since);
    const named = since.flatMap(({ id, message }) => (namesWork(work, message) && !reverted.has(id) ? id : []));
    // A clone made after the squash never had the branch. The dossier or the trailer that came with it must then do.
    if (!(yield* Git.resolve(candidate.commit))) {
      return ((yield* hasDossier(work)) ? withDossier[0] : hasDossierRef(work.spec) ? named.at(-1) : null) ?? null;
    }
    if (yield* Git.isAncestor(candidate.commit, tip)) {
      if (withDossier[0]) return withDossier[0];
      // A fast-forward leaves the candidate on the base's own line, and a merge has it as a later parent.
      const merge = since.find(({ parents }) => parents.indexOf(candidate.commit) > 0);
      return merge?.id ?? candidate.commit;
    }
    const touching = (yield* touchingChange(work, since, tip)).map(({ id }) => id);
    const witnessed = [...(withDossier.length && (yield* hasDossier(work)) ? withDossier : []), ...named];
    const tried = [withDossier, named, touching].flatMap((each) => each.slice(0, MOST_LANDINGS_TRIED));
    for (const commit of new Set([...tried.filter((each) => !reverted.has(each)), tip])) {
      const witness = witnessed.includes(commit) ? 'commit' : isClaimed ? 'operator' : null;
      if (yield* holdsChange(work, commit, witness)) return commit;
    }
    return null;
  });

/** For a campaign whose last commit is `landing`: whether that of a feature was reverted or dropped, and is gone. */
export const hasLostPart = (work: Work, landing: CommitId, tip: CommitId): Program<boolean> =>
  Effect.gen(function* () {
    const { id, base, spec } = work;
    if (spec.campaign?.feature !== null || !base || (yield* Git.resolveAll([base.commit, landing])).includes(null))
      return false;
    const since = yield* Git.commitsSince(base.commit, tip);
    const reverted = revertedIn(since);
    const kept = since.flatMap((commit) => (reverted.has(commit.id) ? [] : worksNamedIn(commit.message)));
    const prefix = id.slice(0, id.lastIndexOf('-at-') + 1);
    const suspects = (yield* Git.commitsSince(base.commit, landing)).filter(({ message }) =>
      worksNamedIn(message).some((part) => part.startsWith(prefix) && !kept.includes(part)),
    );
    return yield* Effect.exists(suspects, ({ id: commit, parents: [parent = base.commit] }) =>
      Effect.flatMap(Effect.all({ base: pointAt(work, parent), candidate: pointAt(work, commit) }), (ends) =>
        lacksChange({ ...work, ...ends }, tip),
      ),
    );
  });

/**
 * The commit through which someone else brought the candidate to the base. `isClaimed` is whether the operator or the
 * ledger says that someone did. `on` is the base, where that is not the local one.
 */
export const landedElsewhere = (work: Work, { isClaimed = false, on = baseRefOf(work) } = {}): Program<string | null> =>
  Effect.gen(function* () {
    const { base, candidate } = work;
    const tip = yield* Git.resolve(on);
    if (!tip || !base || !candidate || candidate.tree === base.tree || tip === base.commit) return null;
    const commit = yield* findLanding(work, tip, isClaimed);
    if (commit && (yield* hasLostPart(work, commit, tip))) return null;
    return commit && (yield* Git.resolve(candidate.commit)) && (yield* lacksChange(work, tip)) ? null : commit;
  });

/** Whether a rewritten base has the landing in another commit: by its trailer, or by all of its change. */
export const wasLandedAnew = (work: Work, landing: string, tip: CommitId): Program<boolean> =>
  Effect.gen(function* () {
    if (!work.base || !work.candidate) return false;
    const since = yield* Git.commitsSince(landing, tip);
    if (since.some(({ message }) => worksNamedIn(message).includes(work.id))) return true;
    const suspects = (yield* touchingChange(work, since, tip)).slice(0, MOST_LANDINGS_TRIED);
    return yield* Effect.exists(suspects, ({ id }) => holdsChange(work, id, null));
  });

/**
 * For a base that has lost the change in the commits `since` its landing. A later change may well undo it: one that
 * leaves the dossier or, where there is none, another work's. Anything else is a revert, whatever it says.
 */
export const wasSuperseded = (work: Work, since: Commits, tip: CommitId): Program<boolean> =>
  hasDossierRef(work.spec)
    ? Effect.map(touchingChange(work, since, tip), (all) => worksNamedIn(all.at(-1)?.message ?? '').length > 0)
    : hasDossier(work);
