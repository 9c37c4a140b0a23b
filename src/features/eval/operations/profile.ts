import * as fs from 'node:fs';
import { join, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { onDisk, unlessAbsent } from '../../../adapters/filesystem/disk.ts';
import type { Answer } from '../../../adapters/git/cli.ts';
import { parseConfig } from '../../../core/documents/config.ts';
import { decodeSource } from '../../../core/documents/source.ts';
import { CONFIG_FILES } from '../../../core/places.ts';
import type { AgentProfile } from '../../../core/spec/config.ts';
import { orRefuse } from '../../../engine/program.ts';
import { liveLayer } from '../../../library/live.ts';
import { Project } from '../../../services/project.ts';
import { checkoutAround, type Whereabouts } from './place.ts';

function projectFolder({ root, cwd = '.', env }: Whereabouts): Answer<string> {
  if (root === undefined && !checkoutAround(resolve(cwd))) return Effect.succeed(resolve(cwd));
  const folder = Effect.map(Project, ({ checkout, directory }) => join(checkout, directory));
  return Effect.provide(folder, liveLayer({ root, cwd, env }));
}

/** An argument may be any text, so no failure to find it is an error. */
const isFile = (path: string): boolean => fs.existsSync(path) && fs.statSync(path).isFile();

/** The caller's profile of an agent. It will start in another folder, so the project's files get absolute paths. */
export const callersProfile = (agent: string, where: Whereabouts): Answer<AgentProfile | undefined> =>
  Effect.gen(function* () {
    const folder = yield* projectFolder(where);
    const layers = yield* Effect.forEach(CONFIG_FILES, (name) =>
      onDisk('read', name, () => unlessAbsent(() => [decodeSource(name, fs.readFileSync(join(folder, name)))]) ?? []),
    );
    const { agents } = yield* orRefuse(Either.flatMap(Either.all(layers.flat()), parseConfig));
    const profile = new Map(Object.entries(agents)).get(agent);
    return (
      profile && {
        ...profile,
        command: profile.command.includes('/') ? resolve(folder, profile.command) : profile.command,
        args: profile.args.map((word) => (isFile(resolve(folder, word)) ? resolve(folder, word) : word)),
      }
    );
  });
