import * as Effect from 'effect/Effect';
import { digest } from '../../core/digest.ts';
import { divergence } from '../../core/ledger/chain.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import type { Program } from '../program.ts';
import { note } from '../progress.ts';
import { advanceBranch, holderOf, tipOf } from '../repository/refs.ts';
import { copiesOn } from './copies.ts';
import { dossierCopy } from './fallback-copies.ts';
import type { History } from './history.ts';

const NAME_HASH_CHARS = 16;

/** Git's history keeps the copy that is replaced. */
const repairBranch = ({ work, text }: History, branch: string): Program<void> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const tip = yield* tipOf(branch);
    const wrong = (yield* copiesOn(work, branch)).filter((copy) => divergence(text, copy.text));
    if (!tip || !wrong.length) return;
    const paths = wrong.map(({ file }) => file.slice(`${branch}:`.length));
    const edits = paths.map((path) => ({ path, content: text }));
    const commit = yield* git.commit({
      tree: yield* git.edit(tip, edits),
      parents: [tip],
      message: `Repair the ledger of ${work.id}`,
      maySign: branch === work.baseBranch,
    });
    yield* advanceBranch(branch, tip, commit);
    const checkout = yield* holderOf(branch);
    if (checkout) yield* git.restore(checkout, commit, paths);
  }).pipe(Effect.uninterruptible);

/** The sound copy that this checkout's branch holds. Going back to it leaves nothing to commit. */
const committedHere = ({ work, text }: History): Program<string | undefined> =>
  Effect.gen(function* () {
    const { branch } = yield* (yield* Git).head((yield* Project).checkout);
    return (branch ? yield* copiesOn(work, branch) : []).find((copy) => !divergence(text, copy.text))?.text;
  });

/** Replaces each copy that disagrees with the live ledger. The one on disk is first kept beside that ledger. */
export const repairCopies = (history: History): Program<void> =>
  Effect.gen(function* () {
    const { work, file, text } = history;
    const files = yield* Files;
    const onDisk = yield* dossierCopy(work.id);
    if (onDisk && divergence(text, onDisk.text)) {
      const kept = `${file}.dossier-${digest(onDisk.text).slice(0, NAME_HASH_CHARS)}`;
      yield* files.write(kept, onDisk.text);
      yield* note(`What ${onDisk.file} held is kept as ${kept}`);
      yield* files.write(onDisk.file, (yield* committedHere(history)) ?? text);
    }
    for (const branch of [work.branch, work.baseBranch]) yield* repairBranch(history, branch);
  });
