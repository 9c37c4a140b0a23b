import * as Arr from 'effect/Array';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { issue } from '../../../core/issue.ts';
import {
  type AgentProfile,
  AgentRole,
  type AgentSelection,
  isBuiltIn,
  launchIssues,
  roleIssues,
} from '../../../core/spec/config.ts';
import type { Workflow } from '../../../core/spec/work-spec.ts';
import { oneLine, plural } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { totalTokens } from '../../../core/work/records.ts';
import { Agent, type AgentChoice } from '../../../services/agent.ts';
import { Files } from '../../../services/files.ts';
import { Project } from '../../../services/project.ts';
import { Runner } from '../../../services/runner.ts';
import { sandboxIssues } from '../../checks/launch.ts';
import { asFatal, asWarning, type DoctorCheck, info, orWell, type Remark } from '../../diagnosis.ts';
import { projectRoot } from '../../files.ts';
import { type Program, refuseIf } from '../../program.ts';
import { readWorkflow } from '../../settings.ts';
import { given, type ProjectSettings, readSettings } from './settings.ts';

const OWNER = 'doctor';
const VERSION_TIMEOUT_MS = 10_000;
const TURN_TIMEOUT_MS = 120_000;

const PROMPT = 'This only tests the connection. Use no tool and change nothing. Answer with the JSON {"ok": true}.';
const ANSWER = {
  type: 'object',
  properties: { ok: { type: 'boolean' } },
  required: ['ok'],
  additionalProperties: false,
};

const profileOf = ({ config }: ProjectSettings, name: string): AgentProfile | null =>
  new Map(Object.entries(config.agents)).get(name) ?? null;

const versionOf = (choice: AgentChoice): Program<string> =>
  Effect.gen(function* () {
    const { name, profile, cwd } = choice;
    const runner = yield* Runner;
    const program = (yield* runner.which(profile?.command ?? name, cwd)) ?? name;
    // An unknown program may ignore the flag and set to work, so it is asked away from the project.
    const request = { argv: [program, '--version'], cwd: isBuiltIn(choice) ? cwd : '/', owner: OWNER };
    const { exitCode, output } = yield* runner.run({ ...request, timeoutMs: VERSION_TIMEOUT_MS });
    const line = exitCode === 0 && /^(?!warn).*\d+\.\d+.*$/im.exec(output)?.[0];
    return line ? oneLine(line, 60) : 'no version given';
  });

/** Only an agent that a run would call is fatal. */
const examine = (settings: ProjectSettings, name: string): Program<ReadonlyArray<Remark>> =>
  Effect.gen(function* () {
    const { execution, review } = settings.workflow;
    const [executes, reviews] = [execution.agent === name, review.agent === name && review.budget > 0];
    const agent = { name, profile: profileOf(settings, name) };
    const fit = AgentRole.literals.find((role) => !launchIssues(agent, role).length);
    const role = executes ? 'executor' : reviews ? 'reviewer' : fit;
    if (!role) return [info(`${name} has no role in which Assay would start it.`)];
    const choice: AgentChoice = { ...agent, role, cwd: yield* projectRoot };
    const barred = executes && reviews ? roleIssues(agent, 'reviewer') : [];
    const verdict = yield* Effect.either(Effect.andThen(refuseIf(barred), (yield* Agent).check(choice)));
    if (Either.isLeft(verdict)) return verdict.left.issues.map(executes || reviews ? asFatal : asWarning);
    const parts = [executes && 'execute', reviews && 'review'].filter(Boolean).join(' and ');
    const state = parts ? `is ready to ${parts}` : 'can start; a run does not call it';
    return [info(`${name} (${yield* versionOf(choice)}) ${state}.`)];
  });

function everyAgent(settings: ProjectSettings): Program<ReadonlyArray<Remark>> {
  const { workflow, config } = settings;
  const cast = [workflow.execution, workflow.review, ...Object.values(config.execution_policy)];
  const names = new Set([...cast.flatMap((each) => each?.agent ?? []), ...Object.keys(config.agents)]);
  return Effect.map(
    Effect.forEach(names, (name) => examine(settings, name)),
    Arr.flatten,
  );
}

const validationSandbox = (workflow: Workflow): Program<ReadonlyArray<Remark>> =>
  Effect.gen(function* () {
    if (!workflow.execution.validation_sandbox) return [];
    const issues = yield* sandboxIssues(OWNER, { workflow, directory: (yield* Project).directory, agents: null });
    return orWell(issues.map(asFatal), "Codex's sandbox can confine validations.");
  });

/** Even an executor is asked as a reviewer, which may not write. */
const tryModel = (settings: ProjectSettings, { agent, model, reasoning_effort }: AgentSelection): Program<Remark> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const exchange = joinPath((yield* Project).workspace, OWNER);
    const profile = profileOf(settings, agent);
    const turn = yield* (yield* Agent)
      .run({
        name: agent,
        profile: profile && { ...profile, allowed_roles: undefined },
        role: 'reviewer',
        cwd: yield* projectRoot,
        workId: OWNER,
        prompt: PROMPT,
        answerSchema: ANSWER,
        obligations: [],
        exchange,
        model,
        reasoningEffort: reasoning_effort,
        network: false,
        idleMs: TURN_TIMEOUT_MS,
        timeoutMs: TURN_TIMEOUT_MS,
        onActivity: () => Effect.void,
      })
      .pipe(Effect.ensuring(Effect.ignore(files.remove([exchange]))));
    const who = model ? `${agent} with ${model}` : agent;
    if (turn.answer !== null && !turn.failure)
      return info(`${who} answered, for ${plural(totalTokens(turn.usage), 'token')}.`);
    const reason = turn.failure ? ` (${turn.failure.kind}): ${oneLine(turn.failure.message, 400)}` : '.';
    const hint = `Start ${agent} by hand to see that it answers, and check the model's name in WORKFLOW.md.`;
    return asFatal(issue('agent_unavailable', `${who} gave no answer${reason}`, hint));
  });

function everyModel(settings: ProjectSettings): Program<ReadonlyArray<Remark>> {
  const { execution, review } = settings.workflow;
  const uses = Arr.dedupeWith([execution, review], (a, b) => a.agent === b.agent && a.model === b.model);
  return Effect.forEach(uses, (use) => tryModel(settings, use));
}

export const AGENT_CHECKS: ReadonlyArray<DoctorCheck> = [
  { name: 'agent', topics: ['general'], needs: 'folder', run: () => given(readSettings, everyAgent) },
  {
    name: 'sandbox',
    topics: ['general'],
    needs: 'folder',
    run: () => Effect.matchEffect(readWorkflow, { onFailure: () => Effect.succeed([]), onSuccess: validationSandbox }),
  },
  {
    name: 'model',
    topics: ['general'],
    needs: 'repository',
    run: ({ modelCheck }) => (modelCheck ? given(readSettings, everyModel) : Effect.succeed([])),
  },
];
