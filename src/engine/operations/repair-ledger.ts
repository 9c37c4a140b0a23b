import * as Effect from 'effect/Effect';
import { parseWorkId } from '../../core/documents/work-id.ts';
import { dossierPath, LEDGER_COPY, SHELVES } from '../../core/dossier/paths.ts';
import { errorOf, failure } from '../../core/errors.ts';
import { divergence, readChain } from '../../core/ledger/chain.ts';
import { joinPath } from '../../core/tree.ts';
import { WORK_LEDGER } from '../../core/work/events.ts';
import { isFinished } from '../../core/work/state.ts';
import { Git } from '../../services/git.ts';
import { Ledger } from '../../services/ledger.ts';
import { Project } from '../../services/project.ts';
import { copiesOn, type LedgerCopy } from '../ledger/copies.ts';
import { dossierCopy, historyOf, liveText, streamOf } from '../ledger/history.ts';
import { holdWork } from '../ledger/open.ts';
import { Session } from '../ledger/session.ts';
import { orRefuse, type Program } from '../program.ts';
import { publish } from '../repository/dossier.ts';
import { pinRef } from '../repository/refs.ts';
import { verifyLedgers } from './verify-ledgers.ts';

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

const countLines = (text: string): number => text.split('\n').length - 1;

/** A ledger's lines up to its first damage. */
function soundPart({ file, text }: LedgerCopy): LedgerCopy {
  const { head } = readChain(WORK_LEDGER, file, text);
  return {
    file,
    text: text
      .split('\n', head.seq)
      .map((line) => `${line}\n`)
      .join(''),
  };
}

const longest = (copies: ReadonlyArray<LedgerCopy>): LedgerCopy | undefined =>
  copies.toSorted((a, b) => b.text.length - a.text.length)[0];

/** The ledger itself may be too damaged to say where its copies are, so the pinned commit is asked first. */
const findCopies = (id: string, live: LedgerCopy): Program<ReadonlyArray<LedgerCopy>> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const { directory } = yield* Project;
    const pin = pinRef(id, 'candidate');
    const commit = yield* git.resolve(pin);
    const paths = SHELVES.map((shelf) => joinPath(dossierPath(directory, id, shelf), LEDGER_COPY));
    const pinned = (commit ? yield* git.read(commit, paths) : []).flatMap((text, at) =>
      text ? [{ file: `${pin}:${paths[at]}`, text }] : [],
    );
    const loose = yield* dossierCopy(id);
    const found = [...pinned, ...(loose ? [loose] : [])].map(soundPart);
    const { work } = yield* historyOf(id, live.file, longest([live, ...found])?.text ?? '', true);
    const committed = work
      ? [...(yield* copiesOn(work, work.branch)), ...(yield* copiesOn(work, work.baseBranch))]
      : [];
    return [...committed.map(soundPart), ...found];
  });

/** Goes on from the longest sound copy of a damaged ledger. The damaged file is set aside, never deleted. */
export const repairLedger = (id: string, { keep, dryRun = false }: RepairRequest = {}): Program<Repair> =>
  Effect.gen(function* () {
    yield* orRefuse(parseWorkId(id));
    const stored = { file: (yield* Ledger).locate(streamOf(id)), text: yield* liveText(id) };
    const problems = (yield* verifyLedgers(id)).flatMap(({ issues }) => issues);
    if (!problems.length) return { id, from: null, events: countLines(stored.text), dropped: 0 };
    if (problems.some(({ code }) => code === 'ledger_too_new')) return yield* errorOf(problems);
    yield* holdWork(id, 'the repair');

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
    const chosen = keep === 'live' && live.text ? live : longest(keep === 'dossier' && forks.length ? forks : agreeing);
    if (!chosen?.text) {
      return yield* failure(
        'ledger_corrupt',
        `No sound copy of ${stored.file} is left.`,
        'Move its folder away, and create the work again.',
      );
    }

    const history = yield* historyOf(id, stored.file, chosen.text, true);
    const kept = new Set(chosen.text.split('\n'));
    const repair = {
      id,
      from: chosen.file,
      events: history.head.seq,
      dropped: stored.text.split('\n').filter((line) => !kept.has(line)).length,
    };
    if (dryRun) return repair;
    const session = new Session(id, history);
    yield* session.rewrite('damaged');
    if (!isFinished(session.work) && !session.work.uncaptured) yield* publish(session.history);
    return repair;
  }).pipe(Effect.scoped);

/** Repairs every ledger that `verifyLedgers` faults. */
export const repairLedgers = (request: RepairRequest = {}): Program<ReadonlyArray<Repair>> =>
  Effect.flatMap(verifyLedgers(), (checks) =>
    Effect.forEach(
      checks.filter(({ issues }) => issues.length),
      ({ id }) => repairLedger(id, request),
    ),
  );
