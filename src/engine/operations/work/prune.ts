import * as Effect from 'effect/Effect';
import { DETACHED_LOGS, privateFolderBeside, SCOUT_FILES } from '../../../core/places.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { cachesIn } from '../../../core/sandbox/policy.ts';
import { ofType } from '../../../core/streams/audit.ts';
import { isWithin, joinPath } from '../../../core/tree.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { ROOMS, roomsIn } from '../../checks/clean-room.ts';
import { fromFeatures, type Prunable, type PruneItem } from '../../feature.ts';
import { presentIn } from '../../files.ts';
import { branchRef, holderOf, pinRef, tipOf } from '../../git/refs.ts';
import { planRemoval } from '../../git/set-aside.ts';
import { pointAt } from '../../git/trees.ts';
import { findHistory, type History, isHeld, liveIds, liveText, readFolded } from '../../ledger/history.ts';
import { collect, type Program } from '../../program.ts';
import { refreshDossierRef } from '../../repository/dossier.ts';
import { asOfNow } from '../../repository/facts.ts';

export interface Pruned {
  readonly removed: ReadonlyArray<PruneItem>;
  readonly kept: ReadonlyArray<PruneItem & { readonly because: string }>;
  /** The files that no commit held, moved out of each worktree first. A dry run has no `folder`. */
  readonly saved: ReadonlyArray<{
    readonly worktree: string;
    readonly paths: ReadonlyArray<string>;
    readonly folder: string | null;
  }>;
}

const HASH = /\b[0-9a-f]{64}\b/g;

const cleanRooms: Program<ReadonlyArray<Prunable>> = Effect.gen(function* () {
  const { workspace } = yield* Project;
  const rooms = Array.from({ length: ROOMS }, (_, at) => joinPath(roomsIn(workspace), String(at + 1)));
  return yield* Effect.forEach(yield* presentIn('', rooms), ({ path: name }) =>
    Effect.map(Lock.holder(name), (holder): Prunable => {
      const item = { kind: 'clean_room', name, work: null } as const;
      if (holder) return { ...item, because: `it is in use for ${holder.purpose}` };
      return {
        ...item,
        remove: Effect.scoped(Effect.andThen(Lock.hold(name, 'pruning'), Files.remove([`${name}.json`, name]))),
      };
    }),
  );
});

/** The worktree of an open work may rest on what its Setup fetched. */
const caches = (isInUse: boolean): Program<ReadonlyArray<Prunable>> =>
  Effect.gen(function* () {
    const found = yield* presentIn('', [cachesIn((yield* Project).workspace)]);
    return found.map(({ path: name }) => ({
      ...({ kind: 'cache', name, work: null } as const),
      ...(isInUse ? { because: 'an open work may need it' } : { remove: Files.remove([name]) }),
    }));
  });

/** A worktree goes only if its branch holds all that is in it, and a branch only if all of it has landed. */
const checkoutsOf = (work: Work): Program<ReadonlyArray<Prunable>> =>
  Effect.gen(function* () {
    const tip = work.base && (yield* tipOf(work.branch));
    if (!tip) return [];
    const { tree } = yield* pointAt(work, tip);
    const checkout = yield* holderOf(work.branch);
    const branch = { kind: 'branch', name: work.branch, work: work.id } as const;
    const findings: Prunable[] = [];
    if (checkout && isWithin(checkout, (yield* Project).workspace)) {
      const removal = yield* planRemoval(work, checkout, work.checkout?.loose ?? []);
      findings.push({ kind: 'worktree', name: checkout, work: work.id, ...removal });
      if ('because' in removal) return findings;
    } else if (checkout) {
      return [{ ...branch, because: `it is checked out in ${checkout}` }];
    }
    const landed = work.merged && tree === work.candidate?.tree && (yield* tipOf(work.baseBranch));
    const remove = Effect.andThen(
      Git.setRef(pinRef(work.id, 'candidate'), tip),
      Git.setRef(branchRef(work.branch), null),
    );
    return [...findings, landed ? { ...branch, remove } : { ...branch, because: 'it holds work that has not landed' }];
  });

/** Findings that were accepted are in the artifact store too. */
const scoutFilesOf = ({ id }: Work): Program<ReadonlyArray<Prunable>> =>
  Effect.gen(function* () {
    const name = joinPath((yield* Project).workspace, SCOUT_FILES, id);
    const [found] = yield* Files.inspect([name]);
    return found ? [{ kind: 'scout_files', name, work: id, remove: Files.remove([name]) } as const] : [];
  });

/** What the operator wrote stays for good. Output, prompts and censuses go, unless another work's ledger names them. */
const artifactsOf = (pruned: ReadonlyArray<History>, others: ReadonlyArray<string>): Program<ReadonlyArray<Prunable>> =>
  Effect.gen(function* () {
    const written = pruned.flatMap(({ events }) => ofType(events, 'work_created', 'work_amended', 'drift_noticed'));
    const needed = new Set([...others, JSON.stringify(written)].flatMap((text) => text.match(HASH) ?? []));
    const owners = new Map(
      pruned.flatMap(({ work, text }) => (text.match(HASH) ?? []).map((hash) => [hash, work.id] as const)),
    );
    const stored = yield* Effect.filter(owners, ([hash]) =>
      needed.has(hash) ? Effect.succeed(false) : Effect.map(Artifacts.get(hash), (text) => text !== null),
    );
    return stored.map(([name, work]) => ({ kind: 'artifact', name, work, remove: Artifacts.remove(name) }));
  });

/** Frees the disk that finished works use, and with no `id` the idle clean rooms and the cache too. Ledgers and dossiers stay. */
export const prune = ({
  id,
  dryRun = false,
}: {
  readonly id?: WorkId;
  readonly dryRun?: boolean;
} = {}): Program<Pruned> =>
  Effect.gen(function* () {
    if (id !== undefined) yield* readFolded(id);
    const finished: History[] = [];
    const others: string[] = [];
    const ofFeatures: Prunable[] = [];
    for (const name of yield* liveIds) {
      const history =
        id === undefined || id === name ? yield* Effect.orElseSucceed(findHistory(name), () => null) : null;
      const work = history?.work && !(yield* isHeld(name)) ? yield* asOfNow(history.work) : null;
      if (work) ofFeatures.push(...(yield* collect(yield* fromFeatures('prunable'), (prunable) => prunable(work))));
      if (history && work && isFinished(work)) finished.push({ ...history, work });
      else others.push(yield* liveText(name));
    }
    // A dossier's ref is about to hold the only copy of the output.
    if (!dryRun) for (const history of finished) yield* refreshDossierRef(history);
    const rooms = id === undefined ? yield* cleanRooms : [];
    const isInUse = others.length > 0 || rooms.some((room) => 'because' in room);
    const findings = [
      ...rooms,
      ...(id === undefined ? yield* caches(isInUse) : []),
      ...ofFeatures,
      ...(yield* collect(finished, ({ work }) => checkoutsOf(work))),
      ...(yield* collect(finished, ({ work }) => scoutFilesOf(work))),
      ...(yield* artifactsOf(finished, others)),
    ];
    const saved: Array<Pruned['saved'][number]> = [];
    for (const finding of findings) {
      if ('saved' in finding) {
        const folder = dryRun ? null : yield* finding.remove;
        if (finding.saved.length) saved.push({ worktree: finding.name, paths: finding.saved, folder });
      } else if ('remove' in finding && !dryRun) yield* finding.remove;
    }
    if (!dryRun) {
      const { workspace } = yield* Project;
      yield* Files.remove(
        finished.flatMap(({ work }) => [
          ...['exchange', 'parallel', DETACHED_LOGS].map((folder) => joinPath(workspace, folder, work.id)),
          privateFolderBeside(joinPath(workspace, 'exchange', work.id)),
        ]),
      );
    }
    return {
      removed: findings.flatMap((finding) =>
        'remove' in finding ? [{ kind: finding.kind, name: finding.name, work: finding.work }] : [],
      ),
      kept: findings.flatMap((finding) => ('because' in finding ? [finding] : [])),
      saved,
    };
  });
