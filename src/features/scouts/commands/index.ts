import * as Effect from 'effect/Effect';
import { arg, type CommandSet, command, flag } from '../../../commands/frame/command.ts';
import { Terminal } from '../../../commands/frame/terminal.ts';
import {
  AGENT_ARG,
  destination,
  MODEL_FLAGS,
  NOTES_FLAG,
  ROLE_FLAG,
  WORK_FLAG,
  WORK_ID,
} from '../../../commands/parameters.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { cell, columns, paragraphs } from '../../../commands/render/table.ts';
import { shellWord } from '../../../core/shell/quote.ts';
import { oneLine } from '../../../core/text.ts';
import { currentWork } from '../../../engine/operations/work/list.ts';
import { ScoutMark } from '../model/advice.ts';
import {
  escalateWork,
  listScouts,
  markScout,
  prepareScout,
  recordScout,
  runScout,
  type ScoutRun,
} from '../operations/scouts.ts';

const scoutTable = (runs: ReadonlyArray<ScoutRun>): string =>
  columns([
    ['RUN', 'ROLE', 'STATUS', 'AGENT', 'OUTPUT', 'NOTES'],
    ...runs.map(({ id, role, status, agent, output_path, notes }) => [
      id,
      role,
      status,
      oneLine(agent ?? 'by hand'),
      output_path ?? '',
      cell(notes ?? '', 60),
    ]),
  ]);

/** Where a run stands, and what to do about it. */
function statusLine({ id, work_id, role, status }: ScoutRun): string {
  const meaning = {
    raw: `No agent sees it until you read it and run \`assay agent mark ${id} accepted --work-id ${work_id}\`.`,
    accepted: 'Agents are shown it until the files change.',
    rejected: 'No agent sees it.',
    stale: "The work's files differ from those that it looked at, so no agent sees it.",
  };
  return `${id} (${role}) is ${status}. ${meaning[status]}`;
}

export const escalate = command({
  name: 'work escalate',
  summary: 'Ask a stronger model what is wrong, for the next pass to read',
  example: 'assay work escalate csv-newlines --reasoning-effort high',
  args: { id: WORK_ID },
  flags: MODEL_FLAGS,
  run: ({ id, agent, model, reasoningEffort }) =>
    Effect.map(withProgress(escalateWork(id, { agent, model, reasoning_effort: reasoningEffort })), (escalation) => ({
      data: { id, ...escalation },
      text: paragraphs(
        escalation.diagnosis.trimEnd(),
        `The next pass is shown this. Go on with \`assay work resume ${id}\`.`,
      ),
    })),
});

const agentList = command({
  name: 'agent list',
  summary: "List a work's scout runs and their standing",
  example: 'assay agent list',
  flags: { workId: WORK_FLAG },
  run: ({ workId }) =>
    Effect.gen(function* () {
      const id = yield* currentWork(workId);
      const runs = yield* listScouts(id);
      const none = `${id} has no scout runs. Send one with \`assay agent run --role tests\`.`;
      return { data: { work_id: id, runs }, text: runs.length ? scoutTable(runs) : none };
    }),
});

const agentRun = command({
  name: 'agent run',
  summary: 'Send a read-only scout, and record what it finds',
  example: 'assay agent run codex --role tests',
  args: { agent: AGENT_ARG },
  flags: {
    role: ROLE_FLAG,
    yes: flag.switch('Agree to start a profile that asks for confirmation'),
    workId: WORK_FLAG,
  },
  run: ({ agent, role, yes, workId }) =>
    Effect.gen(function* () {
      const { confirm } = yield* Terminal;
      const id = yield* currentWork(workId);
      const send = (confirmed: boolean) => withProgress(runScout(id, { agent, role, confirmed }));
      const found = yield* Effect.catchIf(
        send(yes),
        ({ code }) => code === 'approval_needed',
        (refusal) =>
          Effect.andThen(confirm(`${refusal.message} Start it?`), (agreed) => (agreed ? send(true) : refusal)),
      );
      return { data: found, text: paragraphs(found.output.trimEnd(), statusLine(found.run)) };
    }),
});

const agentPrompt = command({
  name: 'agent prompt',
  summary: "Write a scout's prompt and show its command, without starting it",
  example: 'assay agent prompt codex --role tests',
  args: { agent: AGENT_ARG },
  flags: { role: ROLE_FLAG, workId: WORK_FLAG },
  run: ({ agent, role, workId }) =>
    Effect.gen(function* () {
      const prepared = yield* prepareScout(yield* currentWork(workId), { agent, role });
      const { run, prompt_path, command } = prepared;
      const start = command
        ? [
            ['Command', command.argv.map(shellWord).join(' ')],
            ['Folder', command.cwd],
          ]
        : [];
      const paths = columns([['Prompt', prompt_path], ['Output', run.output_path ?? ''], ...start]);
      return { data: prepared, text: paragraphs(paths, `Nothing was started. ${statusLine(run)}`) };
    }),
});

const agentRecord = command({
  name: 'agent record',
  summary: 'Record the output of a scout that you ran yourself',
  example: 'assay agent record --role tests --output findings.md',
  flags: {
    role: ROLE_FLAG,
    output: flag.required('FILE', 'Its findings; the file may be written later'),
    profile: flag.text('NAME', 'The agent that wrote them'),
    notes: NOTES_FLAG,
    workId: WORK_FLAG,
  },
  run: ({ role, output, profile, notes, workId }) =>
    Effect.gen(function* () {
      const path = yield* destination(output);
      const run = yield* recordScout(yield* currentWork(workId), { role, output: path, agent: profile, notes });
      return { data: { run }, text: `Recorded ${path}.\n${statusLine(run)}` };
    }),
});

const agentMark = command({
  name: 'agent mark',
  summary: "Accept or reject a scout's output",
  example: 'assay agent mark run-0001 accepted',
  args: {
    run: arg.required('The run, as `agent list` names it'),
    status: arg.choice(ScoutMark.literals, 'What you make of it'),
  },
  flags: { notes: NOTES_FLAG, workId: WORK_FLAG },
  run: ({ run: name, status, notes, workId }) =>
    Effect.gen(function* () {
      const run = yield* markScout(yield* currentWork(workId), { run: name, mark: status, notes });
      return { data: { run }, text: statusLine(run) };
    }),
});

export const scoutsCommands: CommandSet = {
  groups: {
    agent: 'Send read-only scouts, and choose which of their findings to pass on',
  },
  commands: [escalate, agentList, agentRun, agentPrompt, agentRecord, agentMark],
};
