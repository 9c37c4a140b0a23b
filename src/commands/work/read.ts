import * as Effect from 'effect/Effect';
import * as Stream from 'effect/Stream';
import { examText } from '../../core/prompts/exam.ts';
import { timeOf } from '../../core/text.ts';
import type { RecordedWorkEvent } from '../../core/work/events.ts';
import { isPreamble, narrate, toneOf } from '../../core/work/narrate.ts';
import { Purpose } from '../../core/work/records.ts';
import { inspectWork } from '../../engine/operations/work/inspect.ts';
import {
  followWork,
  passTranscript,
  validationOutput,
  workDiff,
  workEvents,
  workExam,
  workPlan,
} from '../../engine/operations/work/read.ts';
import { command, flag } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { WORK_ID } from '../parameters.ts';
import { type Paint, paintStatus, paintTone } from '../render/status.ts';
import { listed, paragraphs } from '../render/table.ts';
import { paintDiff, replyWith } from '../render/work.ts';

const logLine = (paint: Paint, event: RecordedWorkEvent): string =>
  `${paint('dim', timeOf(event.at))}  ${paintTone(paint, toneOf(event), narrate(event))}`;

export const log = command({
  name: 'work log',
  summary: 'Show what happened, or the output of one check or pass',
  example: 'assay work log csv-newlines --validation VAL-1',
  args: { id: WORK_ID },
  flags: {
    follow: flag.switch('Keep printing until the run ends'),
    validation: flag.text('ID', "Print the output of this validation's latest run"),
    on: flag.choice(Purpose.literals, 'With --validation: the tree (default: the latest of the work itself)'),
    pass: flag.count('N', "Print this pass's prompt, and what the agent printed", { min: 1 }),
    exam: flag.switch("Print the examiner's tests, and how they failed"),
  },
  run: ({ id, follow, validation, on, pass, exam }) =>
    Effect.gen(function* () {
      const { paint, out } = yield* Terminal;
      if (validation !== undefined) {
        const data = yield* validationOutput(id, validation, on);
        return { data, text: data.output };
      }
      if (pass !== undefined) {
        const data = yield* passTranscript(id, pass);
        return { data, text: paragraphs(data.prompt, paint('bold', '--- The agent printed ---'), data.output) };
      }
      if (exam) {
        const data = yield* workExam(id);
        const text = paragraphs(
          examText(data.failures, data.files),
          listed('Dropped:', data.dropped),
          data.output && `${paint('bold', '--- The examiner printed ---')}\n${data.output}`,
        );
        return { data, text };
      }
      if (follow) {
        const shown = Stream.tap(followWork(id), (event) => out(logLine(paint, event)));
        const events = [...(yield* Stream.runCollect(shown))];
        const report = yield* inspectWork(id);
        return yield* replyWith(report, () => `${id}: ${paintStatus(paint, report.work.status)}`, { events });
      }
      const events = yield* workEvents(id);
      const told = events.filter((event, at) => !isPreamble(event) || at === events.length - 1);
      return { data: { events }, text: told.map((event) => logLine(paint, event)).join('\n') };
    }),
});

export const diff = command({
  name: 'work diff',
  summary: 'Show what the work changes, without its dossier',
  example: 'assay work diff csv-newlines',
  args: { id: WORK_ID },
  flags: { nameOnly: flag.switch('List the files only') },
  run: ({ id, nameOnly }) =>
    Effect.zipWith(workDiff(id), Terminal, (data, { paint }) => ({
      data: nameOnly ? { files: data.files } : data,
      text: nameOnly ? data.files.join('\n') : paintDiff(paint, data.diff),
    })),
});

export const plan = command({
  name: 'work plan',
  summary: 'Print the advisory plan',
  example: 'assay work plan csv-newlines',
  args: { id: WORK_ID },
  run: ({ id }) => Effect.map(workPlan(id), (text) => ({ data: { id, plan: text }, text })),
});
