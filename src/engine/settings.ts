import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { parseConfig, parseMemory, parseObserver } from '../core/documents/config.ts';
import type { Source } from '../core/documents/source.ts';
import { parseWorkflow } from '../core/documents/workflow.ts';
import { AGENTS_FILE } from '../core/install/manifest.ts';
import { CONFIG_FILES, OWN_SETTINGS, USER_CONFIG, WORKFLOW_FILE } from '../core/places.ts';
import { AgentProfiles, type Config } from '../core/spec/config.ts';
import type { MemorySettings, ObserverSettings } from '../core/spec/observer.ts';
import type { Workflow, WorkSpec } from '../core/spec/work-spec.ts';
import { isWithin, joinPath, relativeTo } from '../core/tree.ts';
import { Artifacts } from '../services/artifacts.ts';
import { Files } from '../services/files.ts';
import { Home } from '../services/home.ts';
import { Runner } from '../services/runner.ts';
import { readProjectSource, readSource } from './files.ts';
import { orRefuse, type Program } from './program.ts';

/** Whether a path, from the top of the repository, is one of the project's settings. */
export const isSetting = (directory: string, path: string): boolean =>
  OWN_SETTINGS.some((name) => isWithin(path, joinPath(directory, name)));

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

/**
 * The file that holds the text of `AGENTS.md`, relative to the project's root: itself, or where its link leads. `null`
 * if that is not one of the project's files, and so not Assay's to write.
 */
export const agentsFileIn = (root: string): Program<string | null> =>
  Effect.gen(function* () {
    const path = joinPath(root, AGENTS_FILE);
    const [found] = yield* Files.inspect([path]);
    if (found?.kind !== 'link') return AGENTS_FILE;
    const { exitCode, output } = yield* Runner.run({
      argv: ['readlink', '-f', path],
      cwd: root,
      owner: 'link',
    });
    const target = exitCode === 0 ? relativeTo(root, output.replace(/\n$/, '')) : null;
    return target && !/(^|\/)\.git(\/|$)/i.test(target) ? target : null;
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
