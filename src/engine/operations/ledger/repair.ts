import * as Effect from 'effect/Effect';
import { digest } from '../../../core/digest.ts';
import { parseWorkId } from '../../../core/documents/work-id.ts';
import { errorOf, failure } from '../../../core/errors.ts';
import { type ChainReading, divergence, readChain, withLineFeeds } from '../../../core/ledger/chain.ts';
import type { AnyEvent } from '../../../core/ledger/format.ts';
import { labelOf, type StreamName, streamPath, WORK_STREAMS } from '../../../core/streams/names.ts';
import { isFinished } from '../../../core/work/state.ts';
import { Files } from '../../../services/files.ts';
import { Git } from '../../../services/git.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import { advanceBranch, holderOf, tipOf } from '../../git/refs.ts';
import { copiesOn, type Soundness, soundnessOf } from '../../ledger/copies.ts';
import {
  dossierCopy,
  type History,
  historyOf,
  type LedgerCopy,
  liveText,
  pinnedCopy,
  readFolded,
  streamOf,
  streamText,
} from '../../ledger/history.ts';
import { Session } from '../../ledger/session.ts';
import { knownStreams, streamLabelled, userStreams, whereKept } from '../../ledger/streams.ts';
import { LOCK_WAIT_MS, restoreStream } from '../../ledger/writer.ts';
import { orRefuse, type Program } from '../../program.ts';
import { note } from '../../progress.ts';
import { publish, refreshDossierRef } from '../../repository/dossier.ts';
import { holdWork } from '../work/open.ts';

const NAME_HASH_CHARS = 16;

/** Git's history keeps the copy that is replaced. */
const repairBranch = ({ work, text }: History, branch: string): Program<void> =>
  Effect.gen(function* () {
    const tip = yield* tipOf(branch);
    const wrong = (yield* copiesOn(work, branch)).filter((copy) => divergence(text, copy.text));
    if (!tip || !wrong.length) return;
    const paths = wrong.map(({ file }) => file.slice(`${branch}:`.length));
    const edits = paths.map((path) => ({ path, content: text }));
    const commit = yield* Git.commit({
      tree: yield* Git.edit(tip, edits),
      parents: [tip],
      message: `Repair the ledger of ${work.id}`,
      maySign: branch === work.baseBranch,
    });
    yield* advanceBranch(branch, tip, commit);
    const checkout = yield* holderOf(branch);
    if (checkout) yield* Git.restore(checkout, commit, paths);
  }).pipe(Effect.uninterruptible);

/** The sound copy that this checkout's branch holds. Going back to it leaves nothing to commit. */
const committedHere = ({ work, text }: History): Program<string | undefined> =>
  Effect.gen(function* () {
    const { branch } = yield* Git.head((yield* Project).checkout);
    return (branch ? yield* copiesOn(work, branch) : []).find((copy) => !divergence(text, copy.text))?.text;
  });

/** Replaces each copy that disagrees with the live ledger. The one on disk is first kept beside that ledger. */
const repairCopies = (history: History): Program<void> =>
  Effect.gen(function* () {
    const { work, file, text } = history;
    const onDisk = yield* dossierCopy(work.id);
    if (onDisk && divergence(text, onDisk.text)) {
      const kept = `${file}.dossier-${digest(onDisk.text).slice(0, NAME_HASH_CHARS)}`;
      yield* Files.write(kept, onDisk.text);
      yield* note(`What ${onDisk.file} held is kept as ${kept}`);
      yield* Files.write(onDisk.file, (yield* committedHere(history)) ?? text);
    }
    for (const branch of [work.branch, work.baseBranch]) yield* repairBranch(history, branch);
    yield* refreshDossierRef(history, { keepEdits: true });
  });

/** A ledger's lines up to its first damage. */
function soundPart(
  { file, text: stored }: LedgerCopy,
  { format } = WORK_STREAMS,
): LedgerCopy & Pick<ChainReading<AnyEvent>, 'head' | 'damage'> {
  const text = withLineFeeds(stored);
  const { head, damage } = readChain(format, file, text);
  return { file, head, damage, text: [...text.split('\n', head.seq), ''].join('\n') };
}

/** A stream that is not a work's has no copies, so it goes on from its own lines before the damage. */
const repairStream = (name: StreamName, dryRun: boolean): Program<Repair> =>
  Effect.gen(function* () {
    const ledger = yield* Ledger;
    const [id, stream] = [labelOf(name), streamPath(name)];
    yield* Lock.hold(stream, `the repair of ${id}`, LOCK_WAIT_MS);
    const [file, stored] = [ledger.locate(stream), yield* streamText(stream)];
    if (!stored) return yield* failure('not_found', `There is no ledger ${id}.`, 'Run `assay ledger status`.');
    const { text: sound, head, damage } = soundPart({ file, text: stored }, name.kind);
    if (damage?.code === 'ledger_too_new') return yield* errorOf([damage]);
    if (sound === stored) return { id, from: null, events: head.seq, dropped: 0 };
    if (!dryRun) yield* restoreStream(stream, sound);
    return {
      id,
      from: file,
      events: head.seq,
      dropped: withLineFeeds(stored).split('\n').slice(head.seq).filter(Boolean).length,
    };
  }).pipe(Effect.scoped, (repair) => whereKept(name, repair));

export interface RepairRequest {
  /** Which to go on from, where both are sound and they tell different stories. */
  readonly keep?: 'live' | 'dossier';
  readonly dryRun?: boolean;
}

export interface Repair {
  readonly id: string;
  /** The file that the ledger goes on from. `null` if nothing was wrong. */
  readonly from: string | null;
  readonly events: number;
  /** Lines of the live ledger that are not among those. They stay in the file that is set aside. */
  readonly dropped: number;
}

/** A torn line, and a live ledger that is gone while a pinned copy is left, harm nothing but are put right too. */
const needsRepair = ({ id, issues, warnings }: Soundness): Program<boolean> =>
  Effect.gen(function* () {
    return issues.length > 0 || warnings.length > 0 || (!(yield* liveText(id)) && (yield* pinnedCopy(id)) !== null);
  });

const longest = (copies: ReadonlyArray<LedgerCopy>): LedgerCopy | undefined =>
  copies.toSorted((a, b) => b.text.length - a.text.length)[0];

/** The ledger itself may be too damaged to say where its copies are, so the pinned commit is asked first. */
const findCopies = (id: string, live: LedgerCopy): Program<ReadonlyArray<LedgerCopy>> =>
  Effect.gen(function* () {
    const found = [yield* pinnedCopy(id), yield* dossierCopy(id)].flatMap((copy) => (copy ? [soundPart(copy)] : []));
    const { work } = yield* historyOf(id, { ...live, text: longest([live, ...found])?.text ?? '' });
    const committed = work
      ? [...(yield* copiesOn(work, work.branch)), ...(yield* copiesOn(work, work.baseBranch))]
      : [];
    return [...committed.map((copy) => soundPart(copy)), ...found];
  });

/** Goes on from the longest sound copy of a damaged ledger. The damaged file is set aside, never deleted. */
export const repairLedger = (id: string, { keep, dryRun = false }: RepairRequest = {}): Program<Repair> =>
  Effect.gen(function* () {
    const name = yield* streamLabelled(id);
    if (name.kind !== WORK_STREAMS) return yield* repairStream(name, dryRun);
    yield* orRefuse(parseWorkId(id));
    yield* Effect.catchTag(readFolded(id), 'LedgerDamaged', () => Effect.void);
    const check = yield* soundnessOf(id);
    if (!(yield* needsRepair(check))) return { id, from: null, events: check.folded?.head.seq ?? 0, dropped: 0 };
    const problems = check.issues;
    if (problems.some(({ code }) => code === 'ledger_too_new')) return yield* errorOf(problems);
    yield* holdWork(id, 'the repair');

    const stored = { file: (yield* Ledger).locate(streamOf(id)), text: yield* liveText(id) };
    const live = soundPart(stored);
    const copies = yield* findCopies(id, live);
    const forks = copies.filter(({ text }) => divergence(live.text, text) && divergence(text, live.text));
    if (forks.length && !keep) {
      const message = `${live.file} and ${forks[0]?.file} are each sound, and differ from line ${divergence(live.text, forks[0]?.text ?? '')}.`;
      return yield* failure(
        'ledger_diverged',
        message,
        `Choose with \`assay ledger repair ${id} --keep live\` or \`--keep dossier\`.`,
      );
    }
    const agreeing = [live, ...copies.filter((copy) => !forks.includes(copy))];
    const chosen = longest(keep === 'dossier' && forks.length ? forks : agreeing);
    if (!chosen?.text) {
      return yield* failure(
        'ledger_corrupt',
        `No sound copy of the ledger of ${id} is left.`,
        'Restore it from a backup or another clone, or create the work again under another ID.',
      );
    }

    const history = yield* historyOf(id, { ...stored, text: chosen.text });
    const kept = new Set(chosen.text.split('\n'));
    const repair = {
      id,
      from: chosen.file,
      events: history.head.seq,
      dropped: withLineFeeds(stored.text)
        .split('\n')
        .filter((line) => !kept.has(line)).length,
    };
    if (dryRun) return repair;
    const session = new Session(id, history);
    if (stored.text !== chosen.text) yield* session.rewrite(stored.text && !problems.length ? 'torn_line' : 'damaged');
    yield* repairCopies(session.history);
    if (!isFinished(session.work) && !session.work.uncaptured) yield* publish(session.history);
    return repair;
  }).pipe(Effect.scoped);

/** Repairs every ledger that needs it. */
export const repairLedgers = (request: RepairRequest = {}): Program<ReadonlyArray<Repair>> =>
  Effect.gen(function* () {
    const repairs: Repair[] = [];
    for (const name of [...(yield* knownStreams), ...(yield* userStreams)]) {
      if (name.kind !== WORK_STREAMS) repairs.push(yield* repairStream(name, request.dryRun ?? false));
      else if (yield* needsRepair(yield* soundnessOf(name.id))) repairs.push(yield* repairLedger(name.id, request));
    }
    return repairs.filter(({ from }) => from);
  });
