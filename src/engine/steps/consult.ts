import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import { type AssayError, errorOf, failure } from '../../core/errors.ts';
import { isInstructionName } from '../../core/instructions.ts';
import type { CommitId, TreeId } from '../../core/primitives.ts';
import type { Access } from '../../core/sandbox/policy.ts';
import {
  type AdvisoryRole,
  type AgentPreference,
  type AgentProfile,
  type AgentSelection,
  profileIn,
  selectAgent,
} from '../../core/spec/config.ts';
import { clip, some } from '../../core/text.ts';
import { foldersOf, joinPath, pathsOf, relativeTo, revert, tidyPath, withinAny } from '../../core/tree.ts';
import type { Usage } from '../../core/work/records.ts';
import { dueInReview, type Work } from '../../core/work/state.ts';
import { Agent, type AgentChoice, type AgentRequest } from '../../services/agent.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { accessOf } from '../checks/confine.ts';
import { claimFolder, presentIn, scratchFolder } from '../files.ts';
import { instructionsIn } from '../git/instructions.ts';
import { holderOf, NO_COMMITS, presentTip } from '../git/refs.ts';
import { maskFor, maskJson, withoutSecrets } from '../privacy/mask.ts';
import { collect, type Program, type Scoped } from '../program.ts';
import { activity } from '../progress.ts';
import { readSettings } from '../settings.ts';
import { askAgent } from './turn.ts';

export interface Consultant extends AgentSelection {
  readonly profile: AgentProfile | null;
  readonly idleMs: number;
  readonly access: Access;
}

/** Advice binds no gate, so its agent is chosen by the settings as they are now, and not by a work's snapshot. */
export const consultantFor = (role: AdvisoryRole | 'reviewer', flags: AgentPreference = {}): Program<Consultant> =>
  Effect.map(readSettings, ({ config, workflow, stated }) => {
    const selection = selectAgent(role, stated, config.execution_policy, flags);
    return {
      ...selection,
      profile: profileIn(config.agents, selection.agent),
      idleMs: workflow.execution.idle_timeout_ms,
      access: { ...accessOf(workflow), network: false },
    };
  });

/** A repository's files at one moment, uncommitted ones included. */
export interface FilesView {
  readonly tree: TreeId;
  readonly parent: CommitId;
  /** Where they are on disk or, for a branch that is not checked out, where Assay was started. */
  readonly checkout: string;
}

/** A work's files as they are now. With no work, or one without a branch, those of the checkout at hand. */
export const filesViewOf = (work: Work | null): Program<FilesView> =>
  Effect.gen(function* () {
    const holder = work?.base && (yield* holderOf(work.branch));
    const checkout = holder || (yield* Project).checkout;
    const tip = work && !holder && (yield* presentTip(work));
    if (tip) return { tree: yield* Git.treeOf(tip), parent: tip, checkout };
    const { commit } = yield* Git.head(checkout);
    if (!commit) return yield* errorOf([NO_COMMITS]);
    return { tree: yield* Git.snapshot(checkout, []), parent: commit, checkout };
  });

const stampsIn = (folder: string): Program<ReadonlyMap<string, string>> =>
  Effect.gen(function* () {
    const found = yield* presentIn(folder, [...(yield* Files.list(folder)), '.git/HEAD']);
    return new Map(found.map(({ path, stamp }) => [path, stamp]));
  });

/** The words of a profile's command line that name files, such as its script, each with its absolute path. */
const filesNamedBy = ({ profile, cwd }: AgentChoice): Program<ReadonlyMap<string, string>> =>
  Effect.gen(function* () {
    const isFile = (word: string): Program<boolean> =>
      Files.inspect([resolve(cwd, word)]).pipe(
        Effect.map(([info]) => info?.kind === 'file' || info?.kind === 'link'),
        Effect.orElseSucceed(() => false),
      );
    const args = yield* Effect.filter(profile?.args ?? [], (word) =>
      Effect.map(isFile(word), (is) => is && /[./]/.test(word)),
    );
    const words = profile?.command.includes('/') ? [profile.command, ...args] : args;
    return new Map(words.map((word) => [word, resolve(cwd, word)]));
  });

interface Instructed {
  readonly tree: TreeId;
  readonly fromBase: ReadonlyArray<string>;
  readonly submodules: ReadonlyArray<string>;
}

/** A tree with what instructs agents, and the agent's own files, as the base has them. Gives what that put back. */
const withInstructionsOf = (base: string, tree: TreeId, own: ReadonlyArray<string | null>): Program<Instructed> =>
  Effect.gen(function* () {
    const instructs = yield* instructionsIn(base, (yield* Project).directory);
    const changes = yield* Git.changes(base, tree);
    const undone = changes.filter(({ path, before }) => instructs(path) || (before && own.includes(path)));
    // Removals go first, since a folder may have taken the place of a file.
    const edits = [...undone.filter(({ before }) => !before), ...undone.filter(({ before }) => before)].map(revert);
    const submodules = pathsOf(changes.filter(({ path, after }) => after?.mode === '160000' && !instructs(path)));
    return { tree: yield* Git.edit(tree, edits), fromBase: pathsOf(undone), submodules };
  });

export interface ScratchCopy {
  /** The agent, as it is started in the copy. */
  readonly choice: AgentChoice & { readonly top?: string };
  readonly top: string;
  /** An empty folder beside the copy. */
  readonly exchange: string;
  /** The changed paths that it holds as the base has them. */
  readonly fromBase: ReadonlyArray<string>;
  /** The paths that have been written, added or removed since it was made. New files that git ignores do not count. */
  readonly changed: Program<ReadonlyArray<string>>;
}

/**
 * A copy for an agent to read, which lasts as long as the scope. It lacks ignored files and takes its instructions from
 * `base`, so whoever changed the files has no say in how they are judged. The original is not touched.
 * A `blind` copy is a plain folder, since a repository would lead to all the objects of this one.
 */
export const scratchCopy = (
  view: FilesView,
  choice: AgentChoice,
  base: string | null,
  { blind = false }: { readonly blind?: boolean } = {},
): Scoped<ScratchCopy> =>
  Effect.gen(function* () {
    const folders = joinPath((yield* Project).workspace, 'consultations');
    const folder = yield* scratchFolder(yield* claimFolder(folders, 'a consultation'));
    const top = joinPath(folder, 'tree');
    const inRepository = (path: string): string | null =>
      path === view.checkout ? '' : relativeTo(view.checkout, path);
    const named = yield* filesNamedBy(choice);
    const { tree, fromBase, submodules }: Instructed = base
      ? yield* withInstructionsOf(base, view.tree, [...named.values()].map(inRepository))
      : { tree: view.tree, fromBase: [], submodules: [] };
    yield* Git.materialize(folder, tree, view.parent);
    for (const submodule of submodules) {
      const inside = yield* Files.list(joinPath(top, submodule));
      yield* Files.remove(
        inside.filter((path) => isInstructionName('', path)).map((path) => joinPath(top, submodule, path)),
      );
    }

    const entries = blind ? yield* Git.files(tree) : [];
    if (blind) {
      // A submodule may have its own.
      const inner = entries.filter(({ mode }) => mode === '160000');
      const files = yield* collect(inner, ({ path }) =>
        Effect.map(Files.list(joinPath(top, path)), (names) => names.map((name) => joinPath(path, name))),
      );
      const holders = new Set(['', ...pathsOf(inner), ...files.flatMap(foldersOf)]);
      yield* Files.remove([...holders].map((path) => joinPath(top, path, '.git')));
    }

    // A script runs where it lies, beside the ignored packages that it needs, unless the change has rewritten it.
    // The checkout is hidden from an agent in a blind copy, so there the copy's own runs.
    const inCopy = blind ? pathsOf(entries) : fromBase;
    const place = (word: string): string => {
      const path = named.get(word);
      const inside = path ? inRepository(path) : null;
      return inside && inCopy.includes(inside) ? joinPath(top, inside) : (path ?? word);
    };
    const profile = choice.profile && {
      ...choice.profile,
      command: place(choice.profile.command),
      args: choice.profile.args.map(place),
    };
    const start = inRepository(choice.cwd);

    const before = yield* stampsIn(top);
    const changed = Effect.gen(function* () {
      const after = yield* stampsIn(top);
      const added = [...after.keys()].filter((path) => !before.has(path));
      // Running the tests leaves caches.
      const ignored = added.length ? yield* blind ? Git.ignoredBy(tree, added) : Git.ignored(top) : [];
      const isIgnored = withinAny(ignored.map(tidyPath));
      const rewritten = [...before.keys()].filter((path) => before.get(path) !== after.get(path));
      return [...rewritten, ...added.filter((path) => !isIgnored(path))];
    });
    return {
      choice: { ...choice, profile, ...(start !== null && { cwd: joinPath(top, start), top }) },
      top,
      exchange: joinPath(folder, 'exchange'),
      fromBase,
      changed,
    };
  });

const FAILURE_CHARS = 2000;

export interface ConsultRequest {
  readonly role: AdvisoryRole | 'reviewer';
  /** A function is given a folder that is this turn's alone, for attachments. */
  readonly prompt: string | ((exchange: string, fromBase: ScratchCopy['fromBase']) => Program<string>);
  /** The JSON Schema of the answer. Without one, the answer is free text. */
  readonly answerSchema?: object;
  /** The work whose files the agent reads. Without one, it reads those of the checkout at hand. */
  readonly work?: Work;
  /** A commit whose files it reads instead, whatever its profile would choose. */
  readonly commit?: CommitId;
  /** The commit whose instructions to agents apply. The default is the work's base. */
  readonly base?: string;
  /** The IDs that a review must cover. The default is the work's. */
  readonly obligations?: ReadonlyArray<string>;
  /** The operator's choice of agent, model or effort, which beats the settings. */
  readonly flags?: AgentPreference;
  /** Is told what each turn cost, even one that gives no answer. */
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
  readonly view: FilesView;
}

/** The files to show and the folder to start in: as the profile's `working_directory_policy` says, or a commit's. */
export const placeFor = (
  profile: AgentProfile | null,
  work: Work | null,
  commit?: CommitId,
): Program<{ readonly view: FilesView; readonly cwd: string }> =>
  Effect.gen(function* () {
    const { checkout, directory } = yield* Project;
    const view = commit
      ? { tree: yield* Git.treeOf(commit), parent: commit, checkout }
      : yield* filesViewOf(profile?.working_directory_policy === 'repo_root' ? null : work);
    return { view, cwd: resolve(view.checkout, directory, profile?.explicit_path ?? '') };
  });

/** One read-only turn of an agent, in a copy of the files. It is void if the agent changes the copy. */
export const consult = (question: ConsultRequest): Program<Consultation> =>
  Effect.gen(function* () {
    const { role, prompt, answerSchema, work = null, commit, base, obligations, flags, onUsage } = question;
    const agents = yield* Agent;
    const { agent, model, reasoning_effort, profile, idleMs, access } = yield* consultantFor(role, flags);
    const { view, cwd } = yield* placeFor(profile, work, commit);
    const choice = { name: agent, role, profile, cwd, access };
    yield* agents.check(choice);

    const mask = yield* maskFor(work);
    const copy = yield* scratchCopy(view, choice, base ?? work?.base?.commit ?? null);
    const request: AgentRequest = {
      ...copy.choice,
      workId: work?.id ?? '',
      prompt: yield* withoutSecrets(
        work,
        typeof prompt === 'string' ? prompt : yield* prompt(copy.exchange, copy.fromBase),
      ),
      answerSchema: answerSchema ?? null,
      obligations: obligations ?? (work ? dueInReview(work) : []),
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
