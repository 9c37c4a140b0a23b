import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { failure } from '../../../core/errors.ts';
import { SCOUT_FILES } from '../../../core/places.ts';
import type { WorkId } from '../../../core/primitives.ts';
import { failuresToShow } from '../../../core/prompts/work.ts';
import {
  commandLineOf,
  isBuiltIn,
  launchIssues,
  type Placeholders,
  roleIssues,
  type ScoutRole,
} from '../../../core/spec/config.ts';
import { joinPath } from '../../../core/tree.ts';
import { finishedIssues } from '../../../core/work/decide.ts';
import type { Usage } from '../../../core/work/records.ts';
import type { Work } from '../../../core/work/state.ts';
import { readSource } from '../../../engine/files.ts';
import { readHistory } from '../../../engine/ledger/history.ts';
import { handle, handleWith } from '../../../engine/ledger/writer.ts';
import { openSession, unlessStopped } from '../../../engine/operations/work/open.ts';
import { maskedDiff, maskFor } from '../../../engine/privacy/mask.ts';
import { type Program, refuseIf } from '../../../engine/program.ts';
import { siteOf } from '../../../engine/repository/checkout.ts';
import { snapshotText } from '../../../engine/repository/facts.ts';
import type { Consultation } from '../../../engine/steps/consult.ts';
import { consult, consultantFor, filesViewOf, placeFor } from '../../../engine/steps/consult.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { Lock } from '../../../services/lock.ts';
import { Project } from '../../../services/project.ts';
import type { AdviceData } from '../model/advice.ts';
import {
  ADVICE,
  lastFinishedPass,
  type NewScout,
  nextRunId,
  type ScoutMark,
  type ScoutStatus,
} from '../model/advice.ts';
import { escalationPrompt, renderScoutPrompt, type ScoutTask } from '../model/prompts.ts';
import { readScouts, withStatus } from './advisers.ts';

export interface ScoutRun {
  readonly id: string;
  readonly work_id: WorkId;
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
    const scouts = yield* withStatus(work, yield* readScouts(work.id));
    return scouts.map(({ turn, ...scout }) => ({
      id: scout.run,
      work_id: work.id,
      role: scout.role,
      status: scout.status,
      agent: scout.agent,
      model: turn?.model ?? null,
      usage: turn?.usage ?? null,
      prompt_path: pathOf(scout.prompt),
      output_path: (scout.mark !== 'accepted' && scout.file) || pathOf(scout.output),
      log_path: pathOf(turn?.log),
      notes: scout.notes,
      created_at: scout.createdAt,
      updated_at: scout.updatedAt,
    }));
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

const unfinishedWork = (id: string): Program<Work> =>
  Effect.map(readHistory(id), ({ work }) => work).pipe(Effect.tap((work) => refuseIf(finishedIssues(work))));

/** Records a run under the next free ID, which `describe` is given. */
const addRun = (work: Work, describe: (run: string) => Program<NewScout>): Program<ScoutRun> =>
  handleWith(ADVICE, work.id, (state) =>
    Effect.map(describe(nextRunId(state)), (scout) => ({ kind: 'record_scout', work: work.id, scout })),
  ).pipe(Effect.flatMap(({ state }) => runNamed(work, state.scouts.at(-1)?.run)));

/** Stores what Assay asked of an agent, and what came of it. */
const storeTurn = (
  prompt: string,
  { answer, log, usage, agent, model, view }: Consultation,
): Program<Omit<AdviceData<'diagnosis_recorded'>, 'work' | 'after_pass'>> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const turn = { model, usage, log: yield* artifacts.put(log) };
    return { agent, tree: view.tree, prompt: yield* artifacts.put(prompt), turn, output: yield* artifacts.put(answer) };
  });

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
    const { tree } = yield* filesViewOf(work);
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
    const unmarked = (yield* readScouts(id)).map((scout) => ({ ...scout, mark: 'raw' as const }));
    const scout = (yield* withStatus(work, unmarked)).find((each) => each.run === run);
    const fresh = scout?.status === 'raw';
    const output = mark === 'accepted' && fresh ? yield* storedFrom(scout.file, mask) : null;
    yield* handle(ADVICE, id, { kind: 'mark_scout', run, mark, fresh, output, notes: notes ? mask(notes) : null });
    return yield* runNamed(work, run);
  });

/** Outside the repository, so that a scout that is run by hand leaves the tree clean. */
const scoutFolder = (id: string): Program<string> =>
  Effect.map(Project, ({ workspace }) => joinPath(workspace, SCOUT_FILES, id));

const promptFor = (work: Work, task: ScoutTask): Program<string> =>
  Effect.map(snapshotText(work, 'brief'), (brief) => renderScoutPrompt(work, brief, task));

/** What to tell a scout that the operator starts. Records nothing. */
export const scoutPrompt = (id: string, role: ScoutRole): Program<string> =>
  Effect.gen(function* () {
    const { work } = yield* readHistory(id);
    return yield* promptFor(work, { role, file: joinPath(yield* scoutFolder(id), `${role}.md`) });
  });

export interface ScoutRequest {
  readonly role: ScoutRole;
  /** The default is the one that the execution policy names for scouts. */
  readonly agent?: string;
}

export interface PreparedScout {
  readonly run: ScoutRun;
  readonly prompt_path: string;
  /** The profile's command line, filled in. `null` for a built-in agent. */
  readonly command: { readonly argv: ReadonlyArray<string>; readonly cwd: string } | null;
}

/** Writes a scout's prompt and command line for the operator to run, and records the run. It starts nothing. */
export const prepareScout = (id: string, { role, agent: named }: ScoutRequest): Program<PreparedScout> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const work = yield* unfinishedWork(id);
    const { agent: name, profile } = yield* consultantFor('scout', { agent: named });
    const builtIn = isBuiltIn({ name, profile });
    if (!profile && !builtIn) {
      const hint = `Say how to start it under [agents.${name}] in .assay/config.toml.`;
      return yield* failure('agent_unavailable', `There is no agent named ${name}.`, hint);
    }
    yield* refuseIf(roleIssues({ name, profile }, role));
    const { view, cwd } = yield* placeFor(profile, work);
    const folder = yield* scoutFolder(id);
    const pathsFor = (run: string): Placeholders => ({
      prompt_path: joinPath(folder, run, 'prompt.md'),
      output_path: joinPath(folder, run, 'output.md'),
      log_path: joinPath(folder, run, 'log.txt'),
      cwd,
    });
    const run = yield* addRun(work, (run) =>
      Effect.gen(function* () {
        const { prompt_path, output_path: file } = pathsFor(run);
        const text = yield* promptFor(work, { role, file, form: profile?.output_contract });
        yield* files.remove([joinPath(folder, run)]);
        yield* files.write(prompt_path, text, { private: true });
        return { role, agent: name, tree: view.tree, prompt: yield* (yield* Artifacts).put(text), file };
      }),
    );
    const paths = pathsFor(run.id);
    const command = profile && !builtIn ? { argv: commandLineOf(profile, paths), cwd } : null;
    if (command) yield* files.write(joinPath(folder, run.id, 'command.json'), `${JSON.stringify(command, null, 2)}\n`);
    return { run, prompt_path: paths.prompt_path, command };
  });

export interface RunScoutRequest extends ScoutRequest {
  /** A person has agreed, as a profile with `requires_human_confirmation` demands. */
  readonly confirmed?: boolean;
}

/** Sends a scout, and records what it finds as raw. */
export const runScout = (
  id: string,
  { role, agent: named, confirmed }: RunScoutRequest,
): Program<{ readonly run: ScoutRun; readonly output: string }> =>
  Effect.gen(function* () {
    const work = yield* unfinishedWork(id);
    const flags = { agent: named };
    const { agent: name, profile } = yield* consultantFor('scout', flags);
    yield* refuseIf(roleIssues({ name, profile }, role));
    yield* refuseIf(launchIssues({ name, profile }, 'scout'));
    if (profile?.requires_human_confirmation && !confirmed) {
      return yield* failure('approval_needed', `The agent ${name} starts only when a person agrees.`, 'Add --yes.');
    }
    const prompt = yield* promptFor(work, { role, form: profile?.output_contract });
    const consulted = yield* consult({ role: 'scout', prompt, work, flags });
    if (profile?.output_contract === 'json' && Either.isLeft(Either.try(() => JSON.parse(consulted.answer)))) {
      const hint = `Fix the agent, or output_contract under [agents.${name}].`;
      return yield* failure('agent_unavailable', `The output of ${name} is not JSON.`, hint);
    }
    const known = { role, ...(yield* storeTurn(prompt, consulted)) };
    return { run: yield* addRun(work, () => Effect.succeed(known)), output: consulted.answer };
  });

export interface EscalateRequest {
  readonly agent?: string;
  readonly model?: string;
  readonly reasoning_effort?: string;
}

export interface Escalation {
  readonly diagnosis: string;
  readonly agent: string;
  readonly model: string | null;
  readonly usage: Usage;
}

/** Asks for a diagnosis of what is wrong now, which the next pass is shown. */
export const escalateWork = (id: string, flags: EscalateRequest = {}): Program<Escalation> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const session = yield* openSession(id, 'the escalation');
    const { work } = session;
    yield* refuseIf(finishedIssues(work));
    yield* (yield* Lock).hold((yield* siteOf(work, false)).checkout, `the escalation of ${id}`);

    const failures = yield* Effect.forEach(failuresToShow(work), (result) =>
      Effect.map(artifacts.get(result.log), (output) => ({ id: result.id, output: output ?? '' })),
    );
    const { base, candidate } = work;
    const diff = base && candidate ? yield* maskedDiff(work, base.tree, candidate.tree) : '';
    const prompt = escalationPrompt(work, yield* snapshotText(work, 'brief'), failures, diff);
    const consulted = yield* unlessStopped(session, consult({ role: 'escalation', prompt, work, flags }));
    const data = { work: id, after_pass: lastFinishedPass(work), ...(yield* storeTurn(prompt, consulted)) };
    yield* handle(ADVICE, id, { kind: 'record_diagnosis', data });
    const { answer, agent, model, usage } = consulted;
    return { diagnosis: answer, agent, model, usage };
  }).pipe(Effect.scoped);
