import * as Effect from 'effect/Effect';
import { parseConfig, parseForge, parseMemory, parseObserver } from '../core/documents/config.ts';
import type { Source } from '../core/documents/source.ts';
import { parseWorkflow, statedIn } from '../core/documents/workflow.ts';
import { CONFIG_FILES, USER_CONFIG, WORKFLOW_FILE } from '../core/places.ts';
import {
  AgentProfiles,
  type Config,
  type ForgeSettings,
  type StatedPreferences,
  withPolicy,
} from '../core/spec/config.ts';
import type { MemorySettings, ObserverSettings } from '../core/spec/observer.ts';
import type { Workflow, WorkSpec } from '../core/spec/work-spec.ts';
import { joinPath } from '../core/tree.ts';
import { Home } from '../services/home.ts';
import { readArtifact, readProjectSource, readSource } from './files.ts';
import { orRefuse, type Program } from './program.ts';

const projectLayers: Program<ReadonlyArray<Source>> = Effect.map(
  Effect.forEach(CONFIG_FILES, readProjectSource),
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
  const [config, source] = [yield* readConfig, yield* readProjectSource(WORKFLOW_FILE)];
  const written = yield* orRefuse(parseWorkflow(source));
  const stated = statedIn(written, source?.text ?? null);
  return { config, stated, workflow: withPolicy(written, stated, config.execution_policy) };
});

export const readWorkflow: Program<Workflow> = Effect.flatMap(readProjectSource(WORKFLOW_FILE), (source) =>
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
