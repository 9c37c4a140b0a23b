import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { type Attachment, askAgainPrompt, executorPrompt, failuresToShow } from '../../core/prompts/work.ts';
import { maskKnown, redact } from '../../core/redact.ts';
import { examinerOf, profileIn } from '../../core/spec/config.ts';
import type { Role } from '../../core/spec/work-spec.ts';
import { clip, spellBytes } from '../../core/text.ts';
import { joinPath } from '../../core/tree.ts';
import { ANSWER_SCHEMAS, type PassClaim, readClaim, whyUnreadable } from '../../core/work/answers.ts';
import type { WorkObservation } from '../../core/work/decide.ts';
import type { DataOf } from '../../core/work/events.ts';
import { isSetback, limitsOf, retryAtMs, timeLeftMs } from '../../core/work/next.ts';
import { addUsage, totalTokens } from '../../core/work/records.ts';
import { dueInReview, type Work } from '../../core/work/state.ts';
import { Agent, type AgentChoice, type AgentRequest, type AgentTurn } from '../../services/agent.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Project } from '../../services/project.ts';
import { accessOf } from '../checks/confine.ts';
import { adviceForPass, Prompts } from '../feature.ts';
import { scratchFolder } from '../files.ts';
import type { Program } from '../program.ts';
import { activity } from '../progress.ts';
import { snapshotText } from '../repository/facts.ts';
import { readConfig, storedProfiles } from '../settings.ts';
import type { Run } from './check-out.ts';
import type { ScratchCopy } from './consult.ts';
import { noteOperatorFiles } from './operator-files.ts';

/** Runs an agent, and once more if it is an executor or a reviewer whose answer cannot be read. Gives both as one turn. */
export const askAgent = (
  run: (request: AgentRequest) => Program<AgentTurn>,
  request: AgentRequest,
  mask: (text: string) => string,
  tokensLeft: number = Number.POSITIVE_INFINITY,
): Program<AgentTurn> =>
  Effect.gen(function* () {
    const { role, prompt, timeoutMs } = request;
    const startMs = yield* Clock.currentTimeMillis;
    const first = yield* run(request);
    const fault = !first.failure && (role === 'executor' || role === 'reviewer') && whyUnreadable(role, first.answer);
    if (!fault) return first;

    const leftMs = timeoutMs === null ? null : timeoutMs - ((yield* Clock.currentTimeMillis) - startMs);
    if ((leftMs !== null && leftMs <= 0) || totalTokens(first.usage) >= tokensLeft) return first;
    yield* request.onActivity('The answer cannot be read; asking once more.');
    const second = yield* run({
      ...request,
      prompt: askAgainPrompt(prompt, mask(first.answer ?? ''), mask(fault)),
      timeoutMs: leftMs,
    });
    return {
      // Silence would turn the first answer into a claim of completion.
      answer: second.answer || first.answer,
      failure: second.failure,
      usage: addUsage(first.usage, second.usage),
      log: `${first.log}\n[Asked again, since the answer could not be read: ${fault}.]\n${second.log}`,
    };
  });

const FAILURE_CHARS = 2000;

const UNRECORDED: Readonly<Partial<Record<Role, string>>> = {
  executor: '[Memories and skills stood here. `assay skills list --kind runtime` names them.]',
  reviewer: "[The examiner's failing tests stood here. `assay work log --exam` shows them.]",
};

function settingsOf({ spec, run }: Work, role: Role): { agent: string; model: string | null; effort: string | null } {
  const { execution: executor, review: reviewer } = spec.workflow;
  const { agent, model, reasoning_effort } = { executor, reviewer, examiner: examinerOf(spec.workflow) }[role];
  const asked = role === 'reviewer' ? run?.options : undefined;
  return { agent, model: asked?.review_model ?? model, effort: asked?.review_reasoning_effort ?? reasoning_effort };
}

/** Profiles hold local paths and do not travel with a dossier, so a clone uses its own. */
export const agentChoice = (work: Work, role: Role, checkout: string): Program<AgentChoice> =>
  Effect.gen(function* () {
    const { agent: name } = settingsOf(work, role);
    const profiles = (yield* storedProfiles(work.spec)) ?? (yield* readConfig).agents;
    const cwd = joinPath(checkout, work.spec.directory);
    return { name, role, profile: profileIn(profiles, name), cwd, access: accessOf(work.spec.workflow) };
  });

export const attach = (exchange: string, name: string, text: string): Program<Attachment> =>
  Effect.as(Files.write(joinPath(exchange, name), text, { private: true }), { path: joinPath(exchange, name), text });

export interface TurnRequest {
  readonly role: Role;
  readonly exchange: string;
  readonly prompt: string;
  readonly answerSchema: AgentRequest['answerSchema'];
  /** A part of it that is not recorded: the user may later delete it, or the executor must not find it. */
  readonly unrecorded?: string | undefined;
  /** Where the agent starts, if not in the work's checkout. */
  readonly choice?: ScratchCopy['choice'];
  /** The intent to record before the agent starts. */
  readonly intent: (used: Omit<DataOf<'review_started'>, 'tree'>) => WorkObservation;
}

/** One turn of an agent; its `log` is a hash. `null` is a setback, which is recorded and costs no iteration. */
export const takeTurn = (
  { session, checkout, carried }: Run,
  { role, exchange, prompt: text, answerSchema, unrecorded, choice, intent }: TurnRequest,
): Program<AgentTurn | null> =>
  Effect.gen(function* () {
    const { work } = session;
    const mask = (words: string): string => redact(words, carried.secrets);
    const draft = spellBytes((yield* Prompts)({ role, work, text }));
    const secrets = yield* session.findSecrets([draft], carried.secrets);
    const prompt = maskKnown(draft, secrets);
    const { agent, model, effort } = settingsOf(work, role);
    const { network, idle_timeout_ms } = work.spec.workflow.execution;
    const recordAndRun = (request: AgentRequest): Program<AgentTurn> =>
      Effect.gen(function* () {
        const recorded = unrecorded
          ? request.prompt.replaceAll(maskKnown(spellBytes(unrecorded), secrets), UNRECORDED[role] ?? '')
          : request.prompt;
        yield* session.observe(intent({ agent, model, prompt: yield* Artifacts.put(recorded) }));
        return yield* Effect.tap((yield* Agent).run(request), () => session.checkIntact());
      });
    // A review that the operator asks for by name is not rationed.
    const isRationed = work.run?.options.goal !== 'review';
    const request: AgentRequest = {
      ...(choice ?? { ...(yield* agentChoice(work, role, checkout)), top: checkout }),
      workId: work.id,
      featureId: work.spec.campaign?.feature ?? undefined,
      prompt,
      answerSchema,
      obligations: dueInReview(work),
      exchange,
      model,
      reasoningEffort: effort,
      network,
      idleMs: idle_timeout_ms,
      timeoutMs: isRationed ? timeLeftMs(work, yield* Clock.currentTimeMillis) : null,
      onActivity: (words) => activity(mask(words)),
    };
    const tokensLeft = ((isRationed ? limitsOf(work).tokens : null) ?? Number.POSITIVE_INFINITY) - work.spent.tokens;
    const turn = yield* askAgent(recordAndRun, request, mask, tokensLeft);

    const log = yield* Artifacts.put(mask(turn.log));
    const failure = turn.failure && { ...turn.failure, message: clip(mask(turn.failure.message), FAILURE_CHARS) };
    if (!failure || !isSetback(failure)) return { ...turn, failure, log };
    const retry_at_ms = retryAtMs(session.work, failure, yield* Clock.currentTimeMillis);
    yield* session.observe({ type: 'agent_failed', data: { role, failure, retry_at_ms, usage: turn.usage, log } });
    return null;
  });

/** Gives the executor one turn with what is wrong now, and records what it claims. */
export const pass = (run: Run): Program<void> =>
  Effect.gen(function* () {
    const { work } = run.session;
    const number = work.iterations + 1;
    // Outside the checkout, for the turn's attachments and answer.
    const exchange = yield* scratchFolder(joinPath((yield* Project).workspace, 'exchange', work.id));
    const failures = yield* Effect.forEach(failuresToShow(work), (result, at) =>
      Artifacts.get(result.log).pipe(
        Effect.flatMap((output) => attach(exchange, `failure-${at + 1}.log`, output ?? '')),
        Effect.map((log) => ({ result, log })),
      ),
    );
    const operator_files = yield* noteOperatorFiles(work, run.checkout, run.carried);
    const { advice, unrecorded, noteGiven } = yield* adviceForPass(work);
    const turn = yield* takeTurn(run, {
      role: 'executor',
      exchange,
      prompt: executorPrompt(work, yield* snapshotText(work, 'brief'), failures, advice),
      answerSchema: ANSWER_SCHEMAS.executor,
      unrecorded,
      intent: (used) => ({ type: 'pass_started', data: { pass: number, ...used, operator_files } }),
    });
    if (!turn) return;
    yield* noteGiven;
    const claim: PassClaim = turn.failure
      ? { claim: 'failed', summary: turn.failure.message, test_changes: [] }
      : readClaim(turn.answer, run.carried.secrets);
    yield* run.session.observe({
      type: 'pass_finished',
      data: { pass: number, ...claim, usage: turn.usage, log: turn.log },
    });
  }).pipe(Effect.scoped);
