import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import { parseConfig } from '../../core/documents/config.ts';
import type { Source } from '../../core/documents/source.ts';
import { parseWorkflow } from '../../core/documents/workflow.ts';
import { CONFIG_FILES, WORKFLOW_FILE } from '../../core/places.ts';
import { AgentProfiles, type Config } from '../../core/spec/config.ts';
import type { WorkSpec } from '../../core/spec/work-spec.ts';
import type { Workflow } from '../../core/spec/workflow.ts';
import { isWithin, joinPath } from '../../core/tree.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { orRefuse, type Program } from '../program.ts';
import { readProjectSource } from './read.ts';

/** Whether a path, from the top of the repository, is one of the project's settings. */
export const isSetting = (directory: string, path: string): boolean =>
  [WORKFLOW_FILE, '.assay'].some((name) => isWithin(path, joinPath(directory, name)));

export const projectLayers: Program<ReadonlyArray<Source>> = Effect.map(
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
    return agents ? Option.getOrNull(decodeProfiles(yield* (yield* Artifacts).get(agents))) : {};
  });
