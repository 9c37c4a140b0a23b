import assert from 'node:assert/strict';
import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import { ANSWER_SCHEMAS } from '../../core/work/answers.ts';
import { Agent, type AgentChoice, type AgentRequest, type AgentService } from '../../services/agent.ts';
import { Files } from '../../services/files.ts';
import { Project, type ProjectLocation } from '../../services/project.ts';
import type { ConformanceCase, Steps } from './case.ts';

type Services = Agent | Files | Project;
type Subject = Pick<AgentChoice, 'name' | 'profile'>;

/**
 * The whole prompt of each case. The agent under test must be scripted to obey it:
 * - `edit`: report an activity that names `made.txt`, write that file, and answer `done`
 * - `nothing`: end well, with no answer
 * - `fail`: end badly
 * - `hang`: say nothing more, for ever
 */
type Cue = 'edit' | 'nothing' | 'fail' | 'hang';

/** An executor's request with no particular settings. */
export const plainRequest = (subject: Subject, project: ProjectLocation, prompt: string): AgentRequest => ({
  ...subject,
  role: 'executor',
  cwd: project.checkout,
  workId: 'conformance',
  prompt,
  answerSchema: ANSWER_SCHEMAS.executor,
  obligations: [],
  exchange: `${project.workspace}/exchange`,
  model: null,
  reasoningEffort: null,
  network: false,
  idleMs: 60_000,
  timeoutMs: null,
  onActivity: () => Effect.void,
});

/** Each case needs an empty `Project.checkout`, and a `Project.workspace` outside it. */
export function agentConformance(subject: Subject): ReadonlyArray<ConformanceCase<Services>> {
  const agentCase = (
    name: string,
    cue: Cue,
    check: (agent: AgentService, request: AgentRequest) => Steps<Files>,
  ): ConformanceCase<Services> => ({
    name,
    run: Effect.flatMap(Effect.all([Agent, Project]), ([agent, project]) =>
      Effect.gen(() => check(agent, plainRequest(subject, project, cue))),
    ),
  });

  return [
    agentCase('checks an agent without giving it a turn', 'edit', function* (agent, request) {
      yield* agent.check(request);
      assert.deepEqual(yield* (yield* Files).list(request.cwd), []);
    }),

    agentCase('edits, reports it and answers, and the next turn starts clean', 'edit', function* (agent, request) {
      const activities: string[] = [];
      const turn = yield* agent.run({
        ...request,
        onActivity: (line) => Effect.sync(() => void activities.push(line)),
      });
      assert.deepEqual([turn.answer, turn.failure], ['done', null]);
      assert.match(activities.join('\n'), /made\.txt/);
      assert.deepEqual(yield* (yield* Files).list(request.cwd), ['made.txt']);
      const next = yield* agent.run({ ...request, prompt: 'nothing' satisfies Cue });
      assert.deepEqual([next.answer || null, next.failure], [null, null]);
    }),

    agentCase('gives a failure as data', 'fail', function* (agent, request) {
      const { answer, failure } = yield* agent.run(request);
      assert.equal(answer, null);
      assert.ok(failure?.message);
    }),

    agentCase('ends a turn at the nearer of its limits', 'hang', function* (agent, request) {
      assert.equal((yield* agent.run({ ...request, idleMs: 50, timeoutMs: 60_000 })).failure?.kind, 'idle');
      assert.equal((yield* agent.run({ ...request, timeoutMs: 50 })).failure?.kind, 'out_of_time');
    }),

    agentCase('can be interrupted', 'hang', function* (agent, request) {
      assert.ok(Option.isNone(yield* Effect.timeoutOption(agent.run(request), 50)));
    }),
  ];
}
