import * as Effect from 'effect/Effect';
import { failure } from '../../../../core/errors.ts';
import type { Program } from '../../../../engine/program.ts';
import { Files } from '../../../../services/files.ts';
import { Runner } from '../../../../services/runner.ts';
import type { Programs } from '../../model/plugin/plugin-files.ts';
import { followLink } from './disk.ts';

/** Node, and the `assay` program or a link to it. Both are absolute. */
export type Self = Omit<Programs, 'hook'>;

export const programsOf = ({ node, assay: link }: Self): Program<Programs> =>
  Effect.gen(function* () {
    const assay = yield* followLink(link);
    const hook = assay.replace(/[^/]*$/, 'assay-hook.cjs');
    const [found] = yield* (yield* Files).inspect([hook]);
    if (found) return { node, assay, hook };
    return yield* failure(
      'not_found',
      `There is no ${hook}.`,
      'Install Assay again, or in a clone run `npm run build`.',
    );
  });

/** Where the `PATH` leads for a program. `npx` and `npm run` add folders to it that an agent will not have. */
export const onLastingPath = (name: string): Program<string | null> =>
  Effect.gen(function* () {
    const found = yield* (yield* Runner).which(name, '/');
    return found && !found.includes('/node_modules/.bin/') ? yield* followLink(found) : null;
  });
