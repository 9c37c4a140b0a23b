import * as Effect from 'effect/Effect';
import { errorOf, failure } from '../../core/errors.ts';
import { readChain, withLineFeeds } from '../../core/ledger/chain.ts';
import { labelOf, type StreamName, streamPath } from '../../core/streams.ts';
import { Ledger } from '../../services/ledger.ts';
import { Lock } from '../../services/lock.ts';
import type { Repair } from '../operations/ledger/repair.ts';
import type { Program } from '../program.ts';
import { streamText } from './lines.ts';
import { whereKept } from './streams.ts';
import { LOCK_WAIT_MS, restoreStream } from './writer.ts';

/** A stream that is not a work's has no copies, so it goes on from its own lines before the damage. */
export const repairStream = (name: StreamName, dryRun: boolean): Program<Repair> =>
  Effect.gen(function* () {
    const ledger = yield* Ledger;
    const [id, stream] = [labelOf(name), streamPath(name)];
    yield* (yield* Lock).hold(stream, `the repair of ${id}`, LOCK_WAIT_MS);
    const [file, stored] = [ledger.locate(stream), yield* streamText(stream)];
    if (!stored) return yield* failure('not_found', `There is no ledger ${id}.`, 'Run `assay ledger status`.');
    const text = withLineFeeds(stored);
    const { head, damage } = readChain(name.kind.format, file, text);
    if (damage?.code === 'ledger_too_new') return yield* errorOf([damage]);
    const lines = text.split('\n');
    const sound = [...lines.slice(0, head.seq), ''].join('\n');
    if (sound === stored) return { id, from: null, events: head.seq, dropped: 0 };
    if (!dryRun) yield* restoreStream(stream, sound);
    return { id, from: file, events: head.seq, dropped: lines.slice(head.seq).filter(Boolean).length };
  }).pipe(Effect.scoped, (mend) => whereKept(name, mend));
