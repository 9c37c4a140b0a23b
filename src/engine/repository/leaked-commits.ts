import * as Effect from 'effect/Effect';
import { inAnyDossier } from '../../core/dossier/paths.ts';
import { plain } from '../../core/plain.ts';
import { maskKnown } from '../../core/redact.ts';
import { oneLine, plural, shortId } from '../../core/text.ts';
import { pathsOf } from '../../core/tree.ts';
import type { Work } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { leaksAmong } from '../guards/leaks.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { type Privacy, placeOf, privacyAt } from '../room/carry.ts';
import { advanceBranch, pinRef, workTip } from './refs.ts';

/** The commits that were found clean, so that a run reads each once. */
const cleared = new WeakMap<Privacy, Set<string>>();

/** The paths at which a commit brings in something private. */
const leakedBy = (
  { spec }: Work,
  privacy: Privacy,
  base: string,
  { id, parents }: { readonly id: string; readonly parents: ReadonlyArray<string> },
): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const [first = [], ...others] = yield* Effect.forEach(parents.length ? parents : [base], (from) =>
      git.changes(from, id),
    );
    const alsoChanged = others.map((changes) => new Set(pathsOf(changes)));
    const written = first.flatMap(({ path, after }) =>
      after && alsoChanged.every((paths) => paths.has(path)) ? after : [],
    );
    const leaks = yield* leaksAmong(privacy, base, written);
    // A dossier holds the brief, which the operator may keep in an ignored file.
    return pathsOf(
      leaks.filter(
        ({ kind, path, origin }) =>
          !(kind === 'copy' && inAnyDossier(spec.directory, path) && spec.handed.includes(origin)),
      ),
    );
  });

/**
 * Gives the branch's tip, once its history holds nothing private that the tip does not. The commits from the first such
 * one on are replaced by one with the same files.
 */
export const dropLeakedCommits = (work: Work, privacy: Privacy, tip: string): Program<string> =>
  Effect.gen(function* () {
    if (!work.base || !(privacy.files.length || privacy.secrets.length)) return tip;
    const git = yield* Git;
    const base = work.base.commit;
    const clean = cleared.get(privacy) ?? new Set();
    cleared.set(privacy, clean);
    /** Each commit that must go, with its first parent. */
    const tainted = new Map<string, string>();
    for (const commit of yield* git.commitsSince(base, tip)) {
      const { id, parents, message } = commit;
      const goes = (): void => void tainted.set(id, parents[0] ?? base);
      if (parents.some((parent) => tainted.has(parent)) || maskKnown(message, privacy.secrets) !== message) goes();
      else if (!clean.has(id)) {
        const leaked = yield* leakedBy(work, privacy, base, commit);
        if (!leaked.length) clean.add(id);
        else if ((yield* git.changes(id, tip)).some(({ path }) => leaked.includes(path))) goes();
      }
    }
    if (!tainted.size) return tip;

    let parent = tip;
    while (tainted.has(parent)) parent = tainted.get(parent) ?? base;
    const parents = (yield* git.isAncestor(base, parent)) ? [parent] : [parent, base];
    const message = plain(maskKnown(oneLine(work.spec.title, 72), privacy.secrets));
    const commit = yield* git.commit({ tree: tip, parents, message });
    yield* advanceBranch(work.branch, tip, commit);
    yield* git.setRef(pinRef(work.id, 'candidate'), commit);
    yield* note(
      `The history of ${work.branch} held a secret or a private file, so ${plural(tainted.size, 'commit')} up to ${shortId(tip)} became one.`,
    );
    return commit;
  }).pipe(Effect.uninterruptible);

/** For a branch whose history is about to be published. It may have had commits since the last run. */
export const cleanHistory = (work: Work): Program<string> =>
  Effect.gen(function* () {
    return yield* dropLeakedCommits(work, yield* privacyAt(yield* placeOf(work)), yield* workTip(work));
  });
