import * as Effect from 'effect/Effect';
import { AGENTS_FILE } from '../../core/install/manifest.ts';
import { joinPath, relativeTo } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Runner } from '../../services/runner.ts';
import type { Program } from '../program.ts';

/**
 * The file that holds the text of `AGENTS.md`, relative to the project's root: itself, or where its link leads. `null`
 * if that is not one of the project's files, and so not Assay's to write.
 */
export const agentsFileIn = (root: string): Program<string | null> =>
  Effect.gen(function* () {
    const path = joinPath(root, AGENTS_FILE);
    const [found] = yield* (yield* Files).inspect([path]);
    if (found?.kind !== 'link') return AGENTS_FILE;
    const { exitCode, output } = yield* (yield* Runner).run({
      argv: ['readlink', '-f', path],
      cwd: root,
      owner: 'link',
    });
    const target = exitCode === 0 ? relativeTo(root, output.replace(/\n$/, '')) : null;
    return target && !/(^|\/)\.git(\/|$)/i.test(target) ? target : null;
  });
