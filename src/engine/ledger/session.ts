import * as Effect from 'effect/Effect';
import { failure } from '../../core/errors.ts';
import type { Sealed } from '../../core/ledger/chain.ts';
import { ACTIVE_VIEWS } from '../../core/places.ts';
import type { WorkId } from '../../core/primitives.ts';
import { validationsOf } from '../../core/spec/work-spec.ts';
import { WORK_STREAMS } from '../../core/streams/names.ts';
import { joinPath } from '../../core/tree.ts';
import type { ActiveView } from '../../core/work/active-view.ts';
import { WORK_DECIDER, type WorkCommand, type WorkObservation } from '../../core/work/decide.ts';
import { type DataOf, type RecordedWorkEvent, WORK_LEDGER, type WorkEvent } from '../../core/work/events.ts';
import { evolve } from '../../core/work/evolve.ts';
import type { GateFacts } from '../../core/work/gate.ts';
import { isFinished, type Work } from '../../core/work/state.ts';
import { Files } from '../../services/files.ts';
import { Project } from '../../services/project.ts';
import { type SecretFinder, secretFinder } from '../privacy/mask.ts';
import type { Program } from '../program.ts';
import { tell } from '../progress.ts';
import { type History, liveText, streamOf } from './history.ts';
import { decideAndAppend, lastLineOf, restoreStream } from './writer.ts';

export const activeViewOf = (work: Work | null): ActiveView | null =>
  !work?.checkout || isFinished(work) || (work.spec.gated && !work.run)
    ? null
    : {
        id: work.id,
        branch: work.branch,
        directory: work.spec.directory,
        worktree: work.worktree,
        by_hand: work.byHand,
        protected_paths: work.spec.workflow.protected_paths,
        may_change: work.spec.contract.may_change,
        checks: validationsOf(work.spec).map(({ command }) => command),
      };

/** A view only serves the hook, so one that cannot be stored stops no work. */
const storeView = (id: WorkId, view: ActiveView | null): Program<void> =>
  Effect.gen(function* () {
    const path = joinPath((yield* Project).store, ACTIVE_VIEWS, `${id}.json`);
    yield* Effect.ignore(view ? Files.write(path, JSON.stringify(view)) : Files.remove([path]));
  });

function updateActiveView(before: Work | null, after: Work): Program<void> {
  const view = activeViewOf(after);
  return JSON.stringify(view) === JSON.stringify(activeViewOf(before)) ? Effect.void : storeView(after.id, view);
}

/** Makes the stored views just these, whatever a killed process or an older Assay has left. */
export const replaceActiveViews = (views: ReadonlyArray<ActiveView>): Program<void> =>
  Effect.gen(function* () {
    const stored = yield* Files.children(joinPath((yield* Project).store, ACTIVE_VIEWS));
    const byId = new Map(views.map((view) => [view.id, view]));
    const ids = new Set([...stored.flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []), ...byId.keys()]);
    for (const id of ids) yield* storeView(id, byId.get(id) ?? null);
  });

const WORK_STREAM = { kind: { ...WORK_STREAMS, format: WORK_LEDGER }, decider: WORK_DECIDER };

const asText = (lines: ReadonlyArray<string>): string => lines.map((line) => `${line}\n`).join('');

const repaired = (cause: DataOf<'ledger_mended'>['cause'], setAside: string | null): WorkObservation => ({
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
    readonly id: WorkId,
    history: History<Work | null>,
    readonly durable = true,
  ) {
    this.#history = history;
    this.#lastLine = lastLineOf(history.text);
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
    return Effect.gen(this, function* () {
      const { work: before, head } = this.#history;
      const end = { state: before, head, lastLine: this.#lastLine };
      const options = { findSecrets: this.findSecrets, dryRun: !this.durable };
      const appended = yield* decideAndAppend(WORK_STREAM, this.id, end, [command, facts], options).pipe(
        Effect.catchIf(
          ({ code }) => code === 'ledger_tampered',
          () => this.#undoTampering(),
        ),
      );
      if (!appended.events.length) return;
      yield* this.#remember(appended);
      if (this.durable) yield* updateActiveView(before, this.work);
      if (appended.setAside) yield* this.observe(repaired('torn_line', appended.setAside));
    }).pipe(Effect.uninterruptible);
  }

  observe(event: WorkObservation): Program<void> {
    return this.decide({ kind: 'observe', event });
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
      const setAside = yield* restoreStream(streamOf(this.id), this.#history.text);
      yield* this.observe(repaired(cause, setAside));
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
