import { parseLabel } from '../../src/core/streams/names.ts';
import { STREAM_KINDS } from '../../src/library/features.ts';
// What is frozen, and what is remembered of it. scripts/freeze.ts writes the sets that frozen.test.ts reads.

import * as Effect from 'effect/Effect';
import { replayTo } from '../../src/core/work/replay.ts';
import { tipOf } from '../../src/engine/git/refs.ts';
import { readHistory, streamOf } from '../../src/engine/ledger/history.ts';
import { readStream } from '../../src/engine/ledger/streams.ts';
import { amendWork, approveWork } from '../../src/engine/operations/work/amend.ts';
import { abandonWork, closeOutWork } from '../../src/engine/operations/work/archive.ts';
import { captureWork, importReview } from '../../src/engine/operations/work/by-hand.ts';
import { runWatchdog } from '../../src/engine/operations/work/create.ts';
import { mergeWork } from '../../src/engine/operations/work/merge.ts';
import { recordCi } from '../../src/engine/operations/work/record-ci.ts';
import { runWork } from '../../src/engine/operations/work/run.ts';
import { Git } from '../../src/services/git.ts';
import { Ledger } from '../../src/services/ledger.ts';
import { approves, BRIEF, created, DOSSIER, fixes, ID, project, ran, source } from '../engine/story.ts';
import { alsoWrites, requested, suiteRan, suiteWork, testFile } from '../engine/suite.ts';
import { advised } from './advice-story.ts';
import { wholeCampaign } from './campaign-story.ts';
import { delivered, ISSUE_WORK } from './delivery-story.ts';
import { KNOWLEDGE_STORIES } from './knowledge-stories.ts';
import { closed } from './parallel-story.ts';
import { keptProject } from './project-story.ts';
import { SCENARIOS } from './scenarios.ts';

/** Someone else commits to the base in the instant before Assay would move it, once. */
const outrun = (world, operation) => {
  let raced = false;
  return Effect.updateService(operation, Git, (git) => ({
    ...git,
    moveRef: (ref, from, to) =>
      Effect.promise(async () => {
        if (raced || ref !== 'refs/heads/main') return;
        raced = true;
        await world.commit('main', { 'NEWS.md': 'First.\n' });
      }).pipe(Effect.andThen(git.moveRef(ref, from, to))),
  }));
};

/** Between them, these record every type of event. */
export const STORIES = {
  ...SCENARIOS,

  async 'approved-and-outrun'() {
    const world = await requested();
    await world.run(approveWork(ID, { guard: 'test_integrity', reason: 'The old test pinned the bug.' }));
    await world.run(runWork(ID));
    await world.run(outrun(world, mergeWork(ID)));
    return world;
  },

  'held-out': () => suiteRan({ heldOut: { 'test/hidden.test.js': testFile({ 'adds no more': 'a + b;' }) } }),

  async examined() {
    const dismissed = [{ test: 'subtracts', reason: 'The brief asks for a sum.' }];
    const world = await suiteWork({
      workflow: '## Guard Modules\n- mutants: off\n',
      reviewer: [{ ...approves, answer: { ...approves.answer, dismissed } }],
    });
    world.script('examiner', { writes: { 'test/exam.test.js': testFile({ subtracts: 'a - b' }) } });
    await world.run(runWork(ID, { examine: true }));
    await world.run(mergeWork(ID));
    return world;
  },

  async 'by-hand'() {
    const world = await created();
    await world.run(captureWork(ID));
    await world.write(source('a + b'));
    await world.run(importReview(ID, { file: 'review.json', text: JSON.stringify(approves.answer) }));
    await world.run(recordCi(ID, { status: 'passed', url: 'https://ci.example/1' }));
    await world.run(closeOutWork(ID));
    return world;
  },

  async 'merged-and-reset'() {
    const world = await ran({ executor: [alsoWrites({ 'dist/sum.js': 'built\n' })] });
    const before = await world.run(tipOf('main'));
    await world.run(mergeWork(ID));
    await world.run(Effect.flatMap(Git, (git) => git.setRef('refs/heads/main', before)));
    await world.run(mergeWork(ID));
    return world;
  },

  async watchdog() {
    const world = await project({ executor: [fixes()], reviewer: [approves] });
    const { work } = await world.run(runWatchdog({ task: 'Make sum add', checks: ['npm test'] }));
    return { history: () => world.run(readHistory(work.id)) };
  },

  async advice() {
    const world = await advised();
    return { history: () => world.run(readStream(parseLabel(STREAM_KINDS, `advice:${ID}`))) };
  },

  async parallel() {
    const world = await closed();
    return { history: () => world.run(readStream(parseLabel(STREAM_KINDS, `parallel:${ID}`))) };
  },

  async delivery() {
    const world = await delivered();
    return { history: () => world.run(readStream(parseLabel(STREAM_KINDS, `delivery:${ISSUE_WORK}`))) };
  },

  async delivered() {
    const world = await delivered();
    return { history: () => world.run(readHistory(ISSUE_WORK)) };
  },

  async campaign() {
    const world = await wholeCampaign();
    return { history: () => world.run(readStream(parseLabel(STREAM_KINDS, 'campaign:demo'))) };
  },

  async project() {
    const world = await keptProject();
    return { history: () => world.run(readStream(parseLabel(STREAM_KINDS, 'project:upkeep'))) };
  },

  async 'amended-and-abandoned'() {
    const world = await ran({ executor: [alsoWrites({ [`${DOSSIER}/Brief.md`]: '# Do less\n' })] });
    await world.run(amendWork(ID, { brief: { file: 'Brief.md', text: `${BRIEF}\nNumbers only.\n` } }));
    const { text } = await world.history();
    await world.run(Effect.flatMap(Ledger, (ledger) => ledger.replace(streamOf(ID), `${text}{"seq":`)));
    await world.run(abandonWork(ID, { reason: 'No longer wanted.' }));
    return world;
  },

  ...KNOWLEDGE_STORIES,
};

/** What a work's ledger means, without any wording, which a later release is free to improve. */
export function factsOf(events) {
  const { work, gate } = replayTo(events);
  const { id, status, iterations, usage, time_ms, base, candidate, merged_as, held_out } = work;
  return {
    ...{ id, status, iterations, usage, time_ms, base, candidate, merged_as, held_out },
    validations: work.validations.map(({ id, status, base_status }) => ({ id, status, base_status })),
    guards: work.guards.map(({ guard, outcome, approval }) => ({ guard, outcome, approved: approval !== null })),
    review: work.review?.result ?? null,
    obstacles: gate.obstacles.map(({ code }) => code),
    gate_open_at: events.flatMap(({ seq }) => (replayTo(events, seq).gate.open ? [seq] : [])),
  };
}
