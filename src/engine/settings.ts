import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import { parseConfig, parseForge, parseMemory, parseObserver } from '../core/documents/config.ts';
import { decodeSource, type Source } from '../core/documents/source.ts';
import { parseWorkflow, statedIn } from '../core/documents/workflow.ts';
import type { AssayError } from '../core/errors.ts';
import { pathNamedIn } from '../core/instructions.ts';
import { CONFIG_FILES, USER_CONFIG, WORKFLOW_FILE } from '../core/places.ts';
import type { CommitId } from '../core/primitives.ts';
import {
  AgentProfiles,
  type Config,
  type ForgeSettings,
  type StatedPreferences,
  withPolicy,
} from '../core/spec/config.ts';
import type { MemorySettings, ObserverSettings } from '../core/spec/observer.ts';
import type { Workflow, WorkSpec } from '../core/spec/work-spec.ts';
import { joinPath, parentOf } from '../core/tree.ts';
import type { Work } from '../core/work/state.ts';
import { Git } from '../services/git.ts';
import { Home } from '../services/home.ts';
import { Project } from '../services/project.ts';
import { readArtifact, readProjectSource, readSource } from './files.ts';
import { orRefuse, type Program } from './program.ts';

/** Set while commits are judged that may have rewritten the checkout's settings. */
export class RulesFrom extends Context.Reference<RulesFrom>()('assay/RulesFrom', {
  defaultValue: (): { readonly base: CommitId; readonly judged: CommitId } | null => null,
}) {}

/** A gated work takes its settings from its base, as that is now. */
export const underRulesOf =
  ({ spec: { gated }, base }: Work) =>
  <A, E, R>(program: Effect.Effect<A, E, R>): Effect.Effect<A, E | AssayError, R | Git> =>
    Effect.gen(function* () {
      if (!gated || (yield* RulesFrom)) return yield* program;
      const tip = (yield* Git.resolve(gated.base)) ?? base?.commit ?? gated.base;
      return yield* Effect.provideService(program, RulesFrom, { base: tip, judged: gated.commit });
    });

const MOST_LINKS = 8;

/** The text of a file in a commit, at the end of any links. */
const committedText = (commit: CommitId, path: string, links = MOST_LINKS): Program<string | null> =>
  Effect.gen(function* () {
    const entry = (yield* Git.children(commit, [parentOf(path)])).find((each) => each.path === path);
    const [text = null] = entry ? yield* Git.read(commit, [path]) : [];
    if (entry?.mode !== '120000') return text;
    const target = links > 0 && pathNamedIn(path, text ?? '');
    return target ? yield* committedText(commit, target, links - 1) : null;
  });

/** Whether a commit decides what is at a path: by a file there, in any letter case, or a link in its folder's place. */
const governs = (commit: CommitId, path: string): Program<boolean> =>
  Effect.gen(function* () {
    const isSame = (one: string, other: string): boolean => one.toLowerCase() === other.toLowerCase();
    const { directory } = yield* Project;
    const folders = (yield* Git.children(commit, [directory])).filter((each) => isSame(each.path, parentOf(path)));
    if (folders.some(({ mode }) => mode !== '040000')) return true;
    const entries = yield* Git.children(commit, [parentOf(path), ...folders.map((each) => each.path)]);
    return entries.some((each) => isSame(each.path, path));
  });

/** One of the project's settings files. Under a base's rules it is the base's, or else one that nobody has committed. */
export const readSetting = (name: string): Program<Source | null> =>
  Effect.gen(function* () {
    const rules = yield* RulesFrom;
    if (!rules) return yield* readProjectSource(name);
    const { checkout, directory } = yield* Project;
    const path = joinPath(directory, name);
    const text = yield* committedText(rules.base, path);
    if (text !== null) return yield* orRefuse(decodeSource(name, new TextEncoder().encode(text)));
    const commits = [(yield* Git.head(checkout)).commit, yield* Git.resolve(rules.judged)];
    const isCommitted = yield* Effect.exists(commits, (commit) =>
      commit ? governs(commit, path) : Effect.succeed(false),
    );
    return isCommitted ? null : yield* readProjectSource(name);
  });

export const projectLayers: Program<ReadonlyArray<Source>> = Effect.map(
  Effect.forEach(CONFIG_FILES, readSetting),
  (layers) => layers.filter((layer) => layer !== null),
);

export const readConfig: Program<Config> = Effect.flatMap(projectLayers, (layers) => orRefuse(parseConfig(layers)));

export interface ProjectSettings {
  readonly config: Config;
  /** As a work that was created now would have it. */
  readonly workflow: Workflow;
  readonly stated: StatedPreferences;
}

export const readSettings: Program<ProjectSettings> = Effect.gen(function* () {
  const [config, source] = [yield* readConfig, yield* readSetting(WORKFLOW_FILE)];
  const written = yield* orRefuse(parseWorkflow(source));
  const stated = statedIn(written, source?.text ?? null);
  return { config, stated, workflow: withPolicy(written, stated, config.execution_policy) };
});

export const readWorkflow: Program<Workflow> = Effect.flatMap(readSetting(WORKFLOW_FILE), (source) =>
  orRefuse(parseWorkflow(source)),
);

/** The profiles that a work was made with. `null` if they are not stored here, as in a clone. */
export const storedProfiles = ({ agents }: Pick<WorkSpec, 'agents'>): Program<Config['agents'] | null> =>
  agents ? readArtifact(AgentProfiles, agents) : Effect.succeed({});

const userLayer: Program<ReadonlyArray<Source>> = Effect.gen(function* () {
  const source = yield* readSource(joinPath((yield* Home).folder, USER_CONFIG));
  return source ? [source] : [];
});

/** `[observer]` as the hook reads it. Unlike the hook, this refuses a value of the wrong kind. */
export const readObserver: Program<ObserverSettings> = Effect.gen(function* () {
  const layers = [...(yield* userLayer), ...(yield* projectLayers)];
  return yield* orRefuse(parseObserver(layers, (yield* Home).env));
});

export const readMemorySettings: Program<MemorySettings> = Effect.gen(function* () {
  return yield* orRefuse(parseMemory(yield* userLayer, yield* projectLayers, (yield* Home).env));
});

/** The user's table first, then the project's. */
export const readForgeSettings: Program<ReadonlyArray<ForgeSettings>> = Effect.gen(function* () {
  return yield* orRefuse(parseForge([...(yield* userLayer), ...(yield* projectLayers)]));
});
