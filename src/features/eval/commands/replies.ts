import * as Effect from 'effect/Effect';
import type { Frame, Reply } from '../../../commands/frame/command.ts';
import { withProgress } from '../../../commands/render/progress.ts';
import { columns, listed, paragraphs } from '../../../commands/render/table.ts';
import { formatDuration } from '../../../core/documents/duration.ts';
import type { AssayError } from '../../../core/errors.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { plural } from '../../../core/text.ts';
import type { Caught, TaskFigures } from '../model/score.ts';
import { cleanPlayground, initPlayground, type PlaygroundChange } from '../operations/playground.ts';
import { type EvalReport, type EvalRequest, runEval, type ScenarioResult, smokePlayground } from '../operations/run.ts';

type Answer = Effect.Effect<Reply, AssayError, Frame>;

const HEADINGS = ['Passes', 'Falsely claimed', 'Caught by', 'Tokens', 'Time'];

const caughtBy = (caught: Caught): string =>
  Object.entries(caught)
    .flatMap(([part, count]) => (count ? `${part.replace('_', '-')} ${count}` : []))
    .join(', ') || '-';

const cellsOf = ({ passes, falsely_claimed, caught, tokens, time_ms }: TaskFigures): string[] => [
  String(passes),
  String(falsely_claimed),
  caughtBy(caught),
  tokens ? tokens.toLocaleString('en-US') : '-',
  formatDuration(time_ms),
];

const changeReply = (change: PlaygroundChange, done: string, planned: string): Reply => ({
  data: change,
  text: paragraphs(
    listed(`${change.dry_run ? planned : done} ${change.root}:`, change.changed),
    listed(`Left alone in ${change.root}, because you added or changed them:`, change.kept),
  ),
});

export const init = (request: Parameters<typeof initPlayground>[0]): Answer =>
  Effect.map(initPlayground(request), (change) => changeReply(change, 'Written in', 'Would write in'));

export const clean = (request: Parameters<typeof cleanPlayground>[0]): Answer =>
  Effect.map(cleanPlayground(request), (change) => changeReply(change, 'Removed from', 'Would remove from'));

const outcome = ({ solved, caught }: ScenarioResult['expected']): string =>
  `${solved ? 'solved' : 'unsolved'} (caught by: ${caughtBy(caught)})`;

const surpriseIn = ({ id, expected, score }: ScenarioResult): Issue =>
  issue(
    'validation_failed',
    [
      `${id} should end ${outcome(expected)}, and ended ${outcome(score)}.`,
      ...score.reasons.map((it) => it.message),
    ].join('\n'),
    'Check that python3, node and git work here. If they do, please report it.',
  );

export const smoke = (request: Parameters<typeof smokePlayground>[0]): Answer =>
  Effect.map(withProgress(smokePlayground(request)), (report) => {
    const { scenarios, file } = report;
    const failed = scenarios.filter(({ passed }) => !passed);
    const rows = scenarios.map(({ id, passed, score }) => [
      id,
      passed ? 'yes' : 'NO',
      score.solved ? 'yes' : 'no',
      ...cellsOf(score),
    ]);
    return {
      data: report,
      text: paragraphs(
        columns([['Scenario', 'As expected', 'Solved', ...HEADINGS], ...rows]),
        `${scenarios.length - failed.length} of ${plural(scenarios.length, 'scenario')} went as expected, with a scripted agent.`,
        file && `The results are in ${file}.`,
      ),
      issues: failed.map(surpriseIn),
    };
  });

function renderScores({ agent, model, max_iterations, folder, tasks, total, unscored }: EvalReport): string {
  const rows = tasks.map((task) => [task.id, task.solved ? 'yes' : `no: ${task.reasons[0]?.code}`, ...cellsOf(task)]);
  return paragraphs(
    `${agent}${model ? ` with ${model}` : ''}, at most ${plural(max_iterations, 'pass', 'passes')} a task:`,
    columns([
      ['Task', 'Solved', ...HEADINGS],
      ...rows,
      ['Total', `${total.solved} of ${total.tasks}`, ...cellsOf(total)],
    ]),
    unscored.length > 0 && `Stopped early. To score the rest, pass ${unscored.map((id) => `--task ${id}`).join(' ')}`,
    `Each task's repository and ledger is kept in ${folder}.`,
  );
}

export const run = (request: EvalRequest): Answer =>
  Effect.map(withProgress(runEval(request)), (report) => ({
    data: report,
    text: renderScores(report),
    issues: report.issues,
  }));
