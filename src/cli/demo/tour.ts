import * as Effect from 'effect/Effect';
import type { Frame, Reply } from '../../commands/frame/command.ts';
import { Terminal } from '../../commands/frame/terminal.ts';
import { paintTone } from '../../commands/render/status.ts';
import { columns, paragraphs } from '../../commands/render/table.ts';
import { renderEvidence } from '../../commands/render/work.ts';
import { type AssayError, errorOf } from '../../core/errors.ts';
import { isPreamble, narrate, toneOf } from '../../core/work/narrate.ts';
import { createWork } from '../../engine/operations/work/create.ts';
import { runWork } from '../../engine/operations/work/run.ts';
import { Observer, type Progress } from '../../engine/progress.ts';
import { landWork } from '../../features/campaign/operations/merge.ts';
import { setUpDemo } from './stage.ts';
import { BRIEF, CONTRACT, WORK } from './story.ts';

/** What a newcomer should take from an event. */
function remarkOn(progress: Progress): string | null {
  if (progress.kind !== 'event') return null;
  const { type, data } = progress.event;
  if (type === 'validation_recorded' && data.purpose === 'candidate' && data.status !== 'passed') {
    return 'Caught: the claim was false. The failure goes into the next prompt.';
  }
  if (type === 'guard_recorded' && data.outcome === 'fail') {
    return 'Caught: the agent weakened a test. Assay ran the test as it was, and sends that failure back.';
  }
  return null;
}

export const tour: Effect.Effect<Reply, AssayError, Frame> = Effect.gen(function* () {
  const { out, paint, env } = yield* Terminal;
  const { repository, services, agent, agentNote } = yield* setUpDemo(env);
  const step = (line: string): Effect.Effect<void> => out(`\n${paint('cyan', `$ assay ${line}`)}`);
  const show = (progress: Progress): Effect.Effect<void> =>
    Effect.gen(function* () {
      if (progress.kind !== 'event') return yield* out(paint('dim', `  ${progress.text}`));
      const { event } = progress;
      const remark = remarkOn(progress);
      if (!isPreamble(event)) yield* out(paintTone(paint, toneOf(event), narrate(event)));
      if (remark) yield* out(paint('yellow', `  -> ${remark}`));
    });

  yield* out(`A scratch repository with one bug and one failing test: ${repository}\nThe agent is ${agentNote}`);
  const { work } = yield* Effect.gen(function* () {
    yield* step(`work create ${WORK} --brief Brief.md --contract Contract.md`);
    yield* createWork({
      id: WORK,
      brief: { file: 'Brief.md', text: BRIEF },
      contract: { file: 'Contract.md', text: CONTRACT },
    });
    yield* step(`work run ${WORK}`);
    const outcome = yield* runWork(WORK);
    if (outcome.issues.length) return yield* errorOf(outcome.issues);
    yield* out(`\n${renderEvidence(paint, outcome)}`);
    yield* step(`branch merge --work-id ${WORK}`);
    return yield* landWork(WORK);
  }).pipe(Effect.provideService(Observer, show), Effect.provide(services));

  const places = [
    ['The evidence', `${work.dossier}/Review.md`],
    ['What happened', `${work.dossier}/Journal.md`],
    ['The commits', `git -C ${repository} log --graph --stat`],
  ];
  return {
    data: { agent, repository, work },
    text: paragraphs(`\nWhere to look:\n${columns(places, '  ')}`, paint('green', 'The work is merged.')),
  };
});
