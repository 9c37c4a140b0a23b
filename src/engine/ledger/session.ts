import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import { type Sealed, seal } from '../../core/ledger/chain.ts';
import { decide, type WorkCommand } from '../../core/work/decide.ts';
import {
  type DataOf,
  type RecordedWorkEvent,
  WORK_EVENTS,
  WORK_LEDGER,
  type WorkEvent,
} from '../../core/work/events.ts';
import { evolve } from '../../core/work/evolve.ts';
import type { GateFacts } from '../../core/work/gate.ts';
import type { Work } from '../../core/work/state.ts';
import { Ledger } from '../../services/ledger.ts';
import { type SecretFinder, screenEvents, secretFinder } from '../mask.ts';
import { orRefuse, type Program } from '../program.ts';
import { tell } from '../progress.ts';
import { updateActiveView } from './active-view.ts';
import { type History, liveText, streamOf } from './history.ts';
import { lastLine, requireReadable } from './lines.ts';

const asText = (lines: ReadonlyArray<string>): string => lines.map((line) => `${line}\n`).join('');

const mended = (cause: DataOf<'ledger_mended'>['cause'], setAside: string | null): WorkEvent => ({
  type: 'ledger_mended',
  data: { cause, kept: setAside?.split('/').at(-1) ?? '' },
});

/**
 * The one writer of a work's ledger. It remembers all that it has read and written, so a change by anyone else shows.
 * A session that is not `durable` folds its events and stores none.
 */
export class Session {
  #history: History<Work | null>;
  /** The next two keep a write from going over all that came before it. `history` takes the events in. */
  #recent: RecordedWorkEvent[] = [];
  #lastLine: string | null;
  #secrets: { readonly spec: Work['spec'] | undefined; readonly find: SecretFinder } | undefined;

  constructor(
    readonly id: string,
    history: History<Work | null>,
    readonly durable = true,
  ) {
    this.#history = history;
    this.#lastLine = lastLine(history.text);
  }

  get history(): History {
    if (this.#recent.length) {
      this.#history = { ...this.#history, events: this.#history.events.concat(this.#recent.splice(0)) };
    }
    return { ...this.#history, work: this.work };
  }

  get work(): Work {
    if (!this.#history.work) throw new RangeError(`${this.id} has not been created.`);
    return this.#history.work;
  }

  /** An amendment may carry other files. */
  get findSecrets(): SecretFinder {
    const { work } = this.#history;
    if (!this.#secrets || this.#secrets.spec !== work?.spec)
      this.#secrets = { spec: work?.spec, find: secretFinder(work) };
    return this.#secrets.find;
  }

  decide(command: WorkCommand, facts?: GateFacts): Program<void> {
    return Effect.suspend(() => orRefuse(decide(this.#history.work, command, facts))).pipe(
      Effect.flatMap((events) => this.record(...events)),
    );
  }

  record(...events: ReadonlyArray<WorkEvent>): Program<void> {
    return Effect.gen(this, function* () {
      if (!events.length) return;
      yield* requireReadable(WORK_LEDGER, events);
      const sealed = yield* this.#seal(yield* screenEvents(WORK_EVENTS, events, this.findSecrets));
      if (!this.durable) return yield* this.#remember(sealed);
      const { setAside } = yield* (yield* Ledger).append(streamOf(this.id), this.#lastLine, sealed.lines).pipe(
        Effect.catchIf(
          ({ code }) => code === 'ledger_tampered',
          () => this.#undoTampering(),
        ),
      );
      const before = this.#history.work;
      yield* this.#remember(sealed);
      yield* updateActiveView(before, this.work);
      if (setAside) yield* this.record(mended('torn_line', setAside));
    }).pipe(Effect.uninterruptible);
  }

  /** Asked after every child process: any of them could have reached the file. */
  checkIntact(): Program<void> {
    return Effect.gen(this, function* () {
      if (this.durable && (yield* liveText(this.id)) !== this.#history.text) yield* this.#undoTampering();
    });
  }

  /** Makes the stored ledger what this session remembers, and records why. What was there is set aside. */
  rewrite(cause: DataOf<'ledger_mended'>['cause']): Program<void> {
    return Effect.gen(this, function* () {
      const { setAside } = yield* (yield* Ledger).replace(streamOf(this.id), this.#history.text);
      yield* this.record(mended(cause, setAside));
    }).pipe(Effect.uninterruptible);
  }

  #undoTampering(): Program<never> {
    return Effect.andThen(
      this.rewrite('tampered'),
      failure(
        'ledger_tampered',
        `Something changed the ledger of ${this.id} while Assay was at work. It is restored, and the step is void.`,
        `Find out what wrote to it (the changed copy lies beside it), then run \`assay work resume ${this.id}\`.`,
      ),
    );
  }

  #seal(events: ReadonlyArray<WorkEvent>): Effect.Effect<Sealed<WorkEvent>> {
    return Effect.map(Clock.currentTimeMillis, (nowMs) =>
      seal(WORK_LEDGER, this.#history.head, events, new Date(nowMs).toISOString()),
    );
  }

  #remember({ head, lines, events }: Sealed<WorkEvent>): Effect.Effect<void> {
    return Effect.gen(this, function* () {
      this.#history = { ...this.#history, head, text: this.#history.text + asText(lines), torn: false };
      this.#lastLine = lines.at(-1) ?? this.#lastLine;
      for (const event of events) {
        this.#history = { ...this.#history, work: evolve(this.#history.work, event) };
        this.#recent.push(event);
        yield* tell({ kind: 'event', event, work: this.work });
      }
    });
  }
}
