import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { type AssayError, failure } from '../../core/errors.ts';
import type { Wish } from '../../core/spec/casting.ts';
import type { AgentProfile } from '../../core/spec/config.ts';
import type { AdvisoryRole } from '../../core/spec/roles.ts';
import { obligationsOf } from '../../core/spec/work-spec.ts';
import { clip, some } from '../../core/text.ts';
import type { Usage } from '../../core/work/agent-outcome.ts';
import type { Work } from '../../core/work/state.ts';
import { Agent, type AgentRequest } from '../../services/agent.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { consultantFor } from '../inputs/casting.ts';
import { withoutSecrets } from '../mask.ts';
import type { Program } from '../program.ts';
import { activity } from '../progress.ts';
import { maskFor } from '../room/carry.ts';
import { askAgent } from './ask.ts';
import { type ScratchCopy, scratchCopy, type View, viewOf } from './scratch-copy.ts';

const FAILURE_CHARS = 2000;

export interface Question {
  readonly role: AdvisoryRole | 'reviewer';
  /** A function is given a folder that is this turn's alone, for attachments. */
  readonly prompt: string | ((exchange: string, fromBase: ScratchCopy['fromBase']) => Program<string>);
  /** The JSON Schema of the answer. Without one, the answer is free text. */
  readonly answerSchema?: object;
  /** The work whose files the agent reads. Without one, it reads those of the checkout at hand. */
  readonly work?: Work;
  /** A commit whose files it reads instead, whatever its profile would choose. */
  readonly commit?: string;
  /** The commit whose instructions to agents apply. The default is the work's base. */
  readonly base?: string;
  /** The IDs that a review must cover. The default is the work's. */
  readonly obligations?: ReadonlyArray<string>;
  /** The operator's choice of agent, model or effort, which beats the settings. */
  readonly flags?: Wish;
  /** Hears what each turn cost, even one that gives no answer. */
  readonly onUsage?: (usage: Usage) => void;
}

export interface Consultation {
  /** Never blank. Secrets are masked in it, and in `log`. */
  readonly answer: string;
  readonly log: string;
  readonly usage: Usage;
  readonly agent: string;
  readonly model: string | null;
  /** What the agent was shown. */
  readonly view: View;
}

/** What a profile's `working_directory_policy` chooses: the files to show, and the folder to start in. */
export const placeFor = (
  profile: AgentProfile | null,
  work: Work | null,
): Program<{ readonly view: View; readonly cwd: string }> =>
  Effect.gen(function* () {
    const view = yield* viewOf(profile?.working_directory_policy === 'repo_root' ? null : work);
    return { view, cwd: resolve(view.checkout, (yield* Project).directory, profile?.explicit_path ?? '') };
  });

const placeAt = (profile: AgentProfile | null, commit: string): ReturnType<typeof placeFor> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const view = { tree: yield* (yield* Git).treeOf(commit), parent: commit, checkout };
    return { view, cwd: resolve(checkout, directory, profile?.explicit_path ?? '') };
  });

/** Masking JSON as text could take a quote or an escape with it, so its strings are masked one by one. */
const maskJson = (text: string, mask: (text: string) => string): string =>
  Either.getOrElse(
    Either.try(() => JSON.stringify(JSON.parse(text, (_, value) => (typeof value === 'string' ? mask(value) : value)))),
    () => mask(text),
  );

/** One read-only turn of an agent, in a copy of the files. It is void if the agent changes the copy. */
export const consult = (question: Question): Program<Consultation> =>
  Effect.gen(function* () {
    const { role, prompt, answerSchema, work, commit, base, obligations, flags, onUsage } = question;
    const agents = yield* Agent;
    const { agent, model, reasoning_effort, profile, idleMs } = yield* consultantFor(role, flags);
    const { view, cwd } = yield* commit ? placeAt(profile, commit) : placeFor(profile, work ?? null);
    const choice = { name: agent, role, profile, cwd };
    yield* agents.check(choice);

    const mask = yield* maskFor(work ?? null);
    const copy = yield* scratchCopy(view, choice, base ?? work?.base?.commit ?? null);
    const request: AgentRequest = {
      ...copy.choice,
      workId: work?.id ?? '',
      prompt: yield* withoutSecrets(
        work ?? null,
        typeof prompt === 'string' ? prompt : yield* prompt(copy.exchange, copy.fromBase),
      ),
      answerSchema: answerSchema ?? null,
      obligations: obligations ?? (work ? obligationsOf(work.spec).map(({ id }) => id) : []),
      exchange: copy.exchange,
      model,
      reasoningEffort: reasoning_effort,
      network: false,
      idleMs,
      timeoutMs: null,
      onActivity: (text) => activity(mask(text)),
    };
    const turn = yield* askAgent(
      (asked) => Effect.tap(agents.run(asked), ({ usage }) => onUsage?.(usage)),
      request,
      mask,
    );

    const noAdvice = (reason: string, hint: string): AssayError =>
      failure('agent_unavailable', clip(mask(reason), FAILURE_CHARS), hint);
    const changed = yield* copy.changed;
    if (changed.length) {
      return yield* noAdvice(
        `The agent ${agent} changed ${some(changed)} in its copy of the repository, so its answer is void.`,
        'Make it keep to reading, or choose another agent.',
      );
    }
    if (turn.failure) return yield* noAdvice(turn.failure.message, 'Run the command again once that is put right.');
    if (!turn.answer?.trim()) {
      return yield* noAdvice(`The agent ${agent} gave no answer.`, 'Try again, or choose another agent.');
    }
    const isJson = answerSchema || profile?.output_contract === 'json';
    const answer = isJson ? maskJson(turn.answer, mask) : mask(turn.answer);
    return { answer, log: mask(turn.log), usage: turn.usage, agent, model, view };
  }).pipe(Effect.scoped);
