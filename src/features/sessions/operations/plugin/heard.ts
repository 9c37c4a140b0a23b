import * as Effect from 'effect/Effect';
import * as Option from 'effect/Option';
import * as Schema from 'effect/Schema';
import type { HookAgent } from '../../../../core/shell/tool-call.ts';
import { joinPath } from '../../../../core/tree.ts';
import { requireHome } from '../../../../engine/home.ts';
import { readText } from '../../../../engine/inputs/read.ts';
import type { Program } from '../../../../engine/program.ts';
import { Files } from '../../../../services/files.ts';
import { HEARD, heardFile } from '../../model/hook/places.ts';
import type { Via } from '../../model/plugin/agents.ts';

const decodeHeard = Schema.decodeUnknownOption(Schema.parseJson(Schema.Struct({ at: Schema.Date })));

/** A plugin is trusted once for every project; a repository's hooks only for their own. */
const heardPaths = (agent: HookAgent, via: Via): Program<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { folder, project } = yield* requireHome;
    const [start = ''] = heardFile(agent, via, via === 'plugin' ? '*' : project).split('*');
    const names = yield* (yield* Files).children(joinPath(folder, HEARD));
    return names
      .map((name) => joinPath(HEARD, name))
      .filter((path) => path.startsWith(start))
      .map((path) => joinPath(folder, path));
  });

/** When the agent last ran these hooks, if it has since they were installed. */
export const lastHeard = (agent: HookAgent, via: Via): Program<string | null> =>
  Effect.gen(function* () {
    const texts = yield* Effect.forEach(yield* heardPaths(agent, via), readText);
    const times = texts.flatMap((text) => Option.toArray(decodeHeard(text))).map(({ at }) => at.toISOString());
    return times.sort().at(-1) ?? null;
  });

/** Changed hooks need trust anew, so that the old ones fired says nothing about them. */
export const forgetHeard = (agent: HookAgent, via: Via): Program<void> =>
  Effect.flatMap(Effect.all([Files, heardPaths(agent, via)]), ([files, paths]) => files.remove(paths));
