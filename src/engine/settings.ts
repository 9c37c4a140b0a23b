import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { parseConfig, parseMemory, parseObserver } from '../core/documents/config.ts';
import type { Source } from '../core/documents/source.ts';
import { parseWorkflow } from '../core/documents/workflow.ts';
import { CONFIG_FILES, USER_CONFIG, WORKFLOW_FILE } from '../core/places.ts';
import { AgentProfiles, type Config } from '../core/spec/config.ts';
import type { MemorySettings, ObserverSettings } from '../core/spec/observer.ts';
import type { Workflow, WorkSpec } from '../core/spec/work-spec.ts';
import { joinPath } from '../core/tree.ts';
import { Artifacts } from '../services/artifacts.ts';
import { Home } from '../services/home.ts';
import { readProjectSource, readSource } from './files.ts';
import { orRefuse, type Program } from './program.ts';

const projectLayers: Program<ReadonlyArray<Source>> = Effect.map(
  Effect.forEach(CONFIG_FILES, readProjectSource),
  (layers) => layers.filter((layer) => layer !== null),
);

export const readConfig: Program<Config> = Effect.flatMap(projectLayers, (layers) => orRefuse(parseConfig(layers)));

export const readWorkflow: Program<Workflow> = Effect.flatMap(readProjectSource(WORKFLOW_FILE), (source) =>
  orRefuse(parseWorkflow(source)),
);

const decodeProfiles = Schema.decodeUnknownOption(Schema.parseJson(AgentProfiles));

/** The profiles that a work was made with. `null` if they are not stored here, as in a clone. */
export const storedProfiles = ({ agents }: Pick<WorkSpec, 'agents'>): Program<Config['agents'] | null> =>
  Effect.gen(function* () {
    return agents ? Option.getOrNull(decodeProfiles(yield* Artifacts.get(agents))) : {};
  });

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
