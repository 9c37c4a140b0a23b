import { join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { command, flag, type Reply } from '../commands/frame/command.ts';
import { Terminal } from '../commands/frame/terminal.ts';
import { WORK_ID } from '../commands/parameters.ts';
import { keptAs, OUTPUT_FLAG } from '../commands/render/exported.ts';
import { reportReply } from '../commands/watchdog/report.ts';
import { type AssayError, failure } from '../core/errors.ts';
import { reportWork } from '../engine/operations/work/report.ts';
import { writeOutput } from '../engine/output-file.ts';
import type { Services } from '../engine/program.ts';
import { OWN_PAGE } from '../features/dashboard/operations/document.ts';
import { reportPage } from '../features/dashboard/operations/report.ts';
import { Project } from '../services/project.ts';

/** By default it stays out of the checkout, where it would be a change that no evidence covers. */
const pageReply = (id: string, output: string | undefined): Effect.Effect<Reply, AssayError, Services | Terminal> =>
  Effect.gen(function* () {
    const handover = yield* reportWork(id);
    const { work, recommendation, reasons, warnings } = handover;
    const [{ cwd }, { store }] = [yield* Terminal, yield* Project];
    const file = output === undefined ? join(store, 'reports', `${work.id}.html`) : resolve(cwd, output);
    const backup = yield* writeOutput(file, yield* reportPage(handover), { isOurs: (old) => OWN_PAGE.test(old) });
    const data = { work, recommendation, reasons, file, ...(backup && { backup }) };
    return { data, text: `${recommendation}\nWrote ${file}${keptAs(backup)}`, warnings };
  });

export const report = command({
  name: 'work report',
  summary: 'Print, in Markdown, whether the present tree is ready for a person to review',
  example: 'assay work report csv-newlines --html --output report.html',
  args: { id: WORK_ID },
  flags: {
    html: flag.switch('Write one self-contained page, with the diff and the timeline, instead'),
    output: { ...OUTPUT_FLAG, help: 'With --html: the file (default: one in .git/assay/reports)' },
  },
  run: ({ id, html, output }) => {
    if (html) return pageReply(id, output);
    if (output === undefined) return reportReply(id);
    return Effect.fail(failure('usage', '--output goes with --html.', 'Add --html, or redirect the Markdown with >.'));
  },
});
