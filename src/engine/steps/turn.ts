import * as Clock from 'effect/Clock';
import * as Effect from 'effect/Effect';
import { spellBytes } from '../../core/plain.ts';
import type { Attachment } from '../../core/prompts/executor.ts';
import { maskKnown, redact } from '../../core/redact.ts';
import { obligationsOf } from '../../core/spec/work-spec.ts';
import { clip } from '../../core/text.ts';
import { joinPath } from '../../core/tree.ts';
import type { Role } from '../../core/work/agent-outcome.ts';
import { ANSWER_SCHEMAS } from '../../core/work/answers.ts';
import { limitsOf, timeLeftMs } from '../../core/work/budget.ts';
import type { WorkObservation } from '../../core/work/decide.ts';
import type { DataOf } from '../../core/work/events.ts';
import { isSetback, retryAtMs } from '../../core/work/setback.ts';
import type { Work } from '../../core/work/state.ts';
import { Agent, type AgentChoice, type AgentRequest, type AgentTurn } from '../../services/agent.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Project } from '../../services/project.ts';
import { readConfig, storedProfiles } from '../inputs/settings.ts';
import type { Program, Scoped } from '../program.ts';
import { activity } from '../progress.ts';
import { Prompts } from '../prompts.ts';
import { askAgent } from './ask.ts';
import type { Run } from './run.ts';
import type { ScratchCopy } from './scratch-copy.ts';

const FAILURE_CHARS = 2000;

const UNRECORDED = '[Memories and skills stood here. `assay skills list --kind runtime` names them.]';

function settingsOf({ spec, run }: Work, role: Role): { agent: string; model: string | null; effort: string | null } {
  const { agent, model, reasoning_effort } = role === 'executor' ? spec.workflow.execution : spec.workflow.review;
  const asked = role === 'reviewer' ? run?.options : undefined;
  return { agent, model: asked?.review_model ?? model, effort: asked?.review_reasoning_effort ?? reasoning_effort };
}

/** Profiles hold local paths and do not travel with a dossier, so a clone uses its own. */
export const agentChoice = (work: Work, role: Role, checkout: string): Program<AgentChoice> =>
  Effect.gen(function* () {
    const { agent: name } = settingsOf(work, role);
    const stored = yield* storedProfiles(work.spec);
    const profiles = new Map(Object.entries(stored ?? (yield* readConfig).agents));
    return { name, role, profile: profiles.get(name) ?? null, cwd: joinPath(checkout, work.spec.directory) };
  });

/** An empty folder outside the checkout, for one turn's attachments and answer. */
export const openExchange = (work: Work): Scoped<string> =>
  Effect.gen(function* () {
    const files = yield* Files;
    const folder = joinPath((yield* Project).workspace, 'exchange', work.id);
    yield* Effect.acquireRelease(files.remove([folder]), () => Effect.ignore(files.remove([folder])));
    return folder;
  });

export const attach = (exchange: string, name: string, text: string): Program<Attachment> =>
  Effect.flatMap(Files, (files) => files.write(joinPath(exchange, name), text, { private: true })).pipe(
    Effect.as({ path: joinPath(exchange, name), text }),
  );

export interface TurnRequest {
  readonly role: Role;
  readonly exchange: string;
  readonly prompt: string;
  /** A part of it that the user may later delete, and that is therefore not recorded. */
  readonly unrecorded?: string | undefined;
  /** Where the agent starts, if not in the work's checkout. */
  readonly choice?: ScratchCopy['choice'];
  /** The intent to record before the agent starts. */
  readonly intent: (used: Omit<DataOf<'review_started'>, 'tree'>) => WorkObservation;
}

/** One turn of an agent; its `log` is a hash. `null` is a setback, which is recorded and costs no iteration. */
export const takeTurn = (
  { session, checkout, carried }: Run,
  { role, exchange, prompt: text, unrecorded, choice, intent }: TurnRequest,
): Program<AgentTurn | null> =>
  Effect.gen(function* () {
    const artifacts = yield* Artifacts;
    const { work } = session;
    const draft = spellBytes((yield* Prompts)({ role, work, text }));
    const secrets = yield* session.findSecrets([draft], carried.secrets);
    const prompt = maskKnown(draft, secrets);
    const { agent, model, effort } = settingsOf(work, role);
    const { network, idle_timeout_ms } = work.spec.workflow.execution;
    const recordAndRun = (request: AgentRequest): Program<AgentTurn> =>
      Effect.gen(function* () {
        const recorded = unrecorded
          ? request.prompt.replaceAll(maskKnown(unrecorded, secrets), UNRECORDED)
          : request.prompt;
        yield* session.observe(intent({ agent, model, prompt: yield* artifacts.put(recorded) }));
        return yield* Effect.tap((yield* Agent).run(request), () => session.checkIntact());
      });
    // A review that the operator asks for by name is not rationed.
    const isRationed = work.run?.options.goal !== 'review';
    const request: AgentRequest = {
      ...(choice ?? { ...(yield* agentChoice(work, role, checkout)), top: checkout }),
      workId: work.id,
      featureId: work.spec.campaign?.feature ?? undefined,
      prompt,
      answerSchema: ANSWER_SCHEMAS[role],
      obligations: obligationsOf(work.spec).map(({ id }) => id),
      exchange,
      model,
      reasoningEffort: effort,
      network,
      idleMs: idle_timeout_ms,
      timeoutMs: isRationed ? timeLeftMs(work, yield* Clock.currentTimeMillis) : null,
      onActivity: (words) => activity(redact(words, carried.secrets)),
    };
    const tokensLeft = ((isRationed ? limitsOf(work).tokens : null) ?? Number.POSITIVE_INFINITY) - work.spent.tokens;
    const turn = yield* askAgent(recordAndRun, request, (words) => redact(words, carried.secrets), tokensLeft);

    const log = yield* artifacts.put(redact(turn.log, carried.secrets));
    const failure = turn.failure && {
      ...turn.failure,
      message: clip(redact(turn.failure.message, carried.secrets), FAILURE_CHARS),
    };
    if (!failure || !isSetback(failure)) return { ...turn, failure, log };
    const retry_at_ms = retryAtMs(session.work, failure, yield* Clock.currentTimeMillis);
    yield* session.observe({ type: 'agent_failed', data: { role, failure, retry_at_ms, usage: turn.usage, log } });
    return null;
  });
