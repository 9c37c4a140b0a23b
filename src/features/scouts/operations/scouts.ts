import * as Effect from 'effect/Effect';
import { failure } from '../../../core/errors.ts';
import type { ScoutRole } from '../../../core/spec/roles.ts';
import type { Usage } from '../../../core/work/agent-outcome.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import type { Work } from '../../../core/work/state.ts';
import { readSource } from '../../../engine/inputs/read.ts';
import { readHistory } from '../../../engine/ledger/history.ts';
import { appendTo } from '../../../engine/ledger/small-stream.ts';
import { eventsIn } from '../../../engine/ledger/writer.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { maskFor } from '../../../engine/room/carry.ts';
import { viewOf } from '../../../engine/steps/scratch-copy.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { ADVICE_STREAMS, type AdviceData, type ScoutMark } from '../model/events.ts';
import { nextRunId, type ScoutStatus, scoutsIn } from '../model/standing.ts';
import { standingOf } from './adviser.ts';

export interface ScoutRun {
  readonly id: string;
  readonly work_id: string;
  readonly role: ScoutRole;
  readonly status: ScoutStatus;
  readonly agent: string | null;
  readonly model: string | null;
  /** `null` for a scout that Assay did not start. */
  readonly usage: Usage | null;
  readonly prompt_path: string | null;
  readonly output_path: string | null;
  readonly log_path: string | null;
  readonly notes: string | null;
  readonly created_at: string;
  readonly updated_at: string;
}

const runsOf = (work: Work): Program<ReadonlyArray<ScoutRun>> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const pathOf = (hash?: string | null): string | null => (hash ? artifacts.locate(hash) : null);
    const scouts = yield* standingOf(work, scoutsIn(yield* eventsIn(ADVICE_STREAMS, work.id)));
    return scouts.map(
      ({ run, role, status, agent, turn, prompt, output, file, mark, notes, createdAt, updatedAt }) => ({
        id: run,
        work_id: work.id,
        role,
        status,
        agent,
        model: turn?.model ?? null,
        usage: turn?.usage ?? null,
        prompt_path: pathOf(prompt),
        output_path: (mark !== 'accepted' && file) || pathOf(output),
        log_path: pathOf(turn?.log),
        notes,
        created_at: createdAt,
        updated_at: updatedAt,
      }),
    );
  });

const runNamed = (work: Work, name: string | undefined): Program<ScoutRun> =>
  Effect.flatMap(runsOf(work), (runs): Program<ScoutRun> => {
    const found = runs.find(({ id }) => id === name);
    const hint = `Run \`assay agent list --work-id ${work.id}\`.`;
    return found ? Effect.succeed(found) : failure('not_found', `${work.id} has no scout run named ${name}.`, hint);
  });

/** A work's scout runs, oldest first. */
export const listScouts = (id: string): Program<ReadonlyArray<ScoutRun>> =>
  Effect.flatMap(readHistory(id), ({ work }) => runsOf(work));

export const unfinishedWork = (id: string): Program<Work> =>
  Effect.map(readHistory(id), ({ work }) => work).pipe(Effect.tap((work) => refuseIf(finishedIssues(work))));

type NewRun = Pick<AdviceData<'scout_recorded'>, 'role' | 'tree'> & Partial<AdviceData<'scout_recorded'>>;

const UNKNOWN = { agent: null, prompt: null, turn: null, output: null, file: null, notes: null };

/** Records a run under the next free ID, which `describe` is given. */
export const addRun = (work: Work, describe: (run: string) => Program<NewRun>): Program<ScoutRun> =>
  appendTo(ADVICE_STREAMS, work.id, (events) => {
    const run = nextRunId(events);
    return Effect.map(describe(run), (known) => [
      { type: 'scout_recorded' as const, data: { work: work.id, run, ...UNKNOWN, ...known } },
    ]);
  }).pipe(Effect.flatMap((events) => runNamed(work, scoutsIn(events).at(-1)?.run)));

/** Stores what a scout's file holds now. `null` if it holds nothing. */
const storedFrom = (file: string | null, mask: (text: string) => string): Program<string | null> =>
  Effect.gen(function* () {
    const source = file ? yield* readSource(file) : null;
    return source?.text.trim() ? yield* (yield* Artifacts).put(mask(source.text)) : null;
  });

export interface RecordScoutRequest {
  readonly role: ScoutRole;
  /** The absolute path of the findings. The file may be written later. */
  readonly output: string;
  readonly agent?: string;
  readonly notes?: string;
}

/** Records a scout that the operator ran. It starts nothing, and the output is raw. */
export const recordScout = (id: string, { role, output: file, agent, notes }: RecordScoutRequest): Program<ScoutRun> =>
  Effect.gen(function* () {
    const work = yield* unfinishedWork(id);
    const mask = yield* maskFor(work);
    const output = yield* storedFrom(file, mask);
    const { tree } = yield* viewOf(work);
    const known = { role, tree, output, file, agent: agent ?? null, notes: notes ? mask(notes) : null };
    return yield* addRun(work, () => Effect.succeed(known));
  });

export interface MarkScoutRequest {
  readonly run: string;
  readonly mark: ScoutMark;
  readonly notes?: string;
}

/** Accepting takes the output as it reads now; later edits to its file change nothing until it is accepted again. */
export const markScout = (id: string, { run, mark, notes }: MarkScoutRequest): Program<ScoutRun> =>
  Effect.gen(function* () {
    const { work } = yield* readHistory(id);
    yield* runNamed(work, run);
    const mask = yield* maskFor(work);
    yield* appendTo(ADVICE_STREAMS, id, (events) =>
      Effect.gen(function* () {
        const unmarked = scoutsIn(events).map((scout) => ({ ...scout, mark: 'raw' as const }));
        const scout = (yield* standingOf(work, unmarked)).find((each) => each.run === run);
        if (!scout) return [];
        const accepts = mark === 'accepted';
        if (accepts && scout.status === 'stale') {
          return yield* failure(
            'evidence_stale',
            `The files have changed since ${run} looked at them.`,
            'Send a scout again, or record its output anew if it still holds.',
          );
        }
        const output = (accepts && (yield* storedFrom(scout.file, mask))) || scout.output;
        if (accepts && !output) {
          return yield* failure('not_found', `${run} has no output yet.`, `Write its findings to ${scout.file}.`);
        }
        return [{ type: 'scout_marked' as const, data: { run, mark, output, notes: notes ? mask(notes) : null } }];
      }),
    );
    return yield* runNamed(work, run);
  });
