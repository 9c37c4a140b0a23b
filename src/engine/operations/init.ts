import * as Effect from 'effect/Effect';
import type { Commands } from '../../core/detect/commands.ts';
import { isCovered, PRE_COMMIT_ID, type PreCommit } from '../../core/detect/pre-commit.ts';
import { commandItem, STARTER_CONFIG, STARTER_IGNORE, starterWorkflow } from '../../core/detect/starter-files.ts';
import { parseWorkflow } from '../../core/documents/workflow.ts';
import { WORKFLOW_FILE } from '../../core/places.ts';
import { joinPath } from '../../core/tree.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import { Project } from '../../services/project.ts';
import { detectIn, preCommitIn } from '../inputs/detect.ts';
import { readProjectSource } from '../inputs/read.ts';
import { orRefuse, type Program } from '../program.ts';

export interface InitRequest {
  readonly dryRun?: boolean;
  /** Asked, when the workflow is about to be written, whether it should hold the pre-commit check. */
  readonly accept?: (offer: PreCommit) => Effect.Effect<boolean>;
}

export interface InitReport extends Commands {
  /** Relative to the project root. In a dry run, `created` is what would be. */
  readonly created: ReadonlyArray<string>;
  readonly kept: ReadonlyArray<string>;
  /** The commands of the workflow's validations, as it now stands. */
  readonly validations: ReadonlyArray<string>;
  /** The pre-commit check, if the workflow does not run it. */
  readonly offer: PreCommit | null;
}

/** Writes the settings files that a project lacks. Whatever exists is left as it is. */
export const initProject = ({ dryRun = false, accept }: InitRequest = {}): Program<InitReport> =>
  Effect.gen(function* () {
    const git = yield* Git;
    const disk = yield* Files;
    const { checkout, directory } = yield* Project;
    const tree = (yield* git.head(checkout)).commit ?? (yield* git.snapshot(checkout, []));
    const { test, setup } = yield* detectIn(tree);
    const hook = yield* preCommitIn(tree);

    const written = yield* readProjectSource(WORKFLOW_FILE);
    const items = test ? [commandItem('TEST', test.command)] : [];
    if (!written && !dryRun && hook?.command && hook.command !== test?.command && accept && (yield* accept(hook))) {
      items.push(commandItem(PRE_COMMIT_ID, hook.command));
    }
    const workflow = written ?? { file: WORKFLOW_FILE, text: starterWorkflow(setup?.command ?? null, items) };
    const { validations } = yield* orRefuse(parseWorkflow(workflow));

    const starters = {
      [WORKFLOW_FILE]: workflow.text,
      '.assay/config.toml': STARTER_CONFIG,
      '.assay/.gitignore': STARTER_IGNORE,
    };
    const created: string[] = [];
    const kept: string[] = [];
    for (const [name, text] of Object.entries(starters)) {
      const path = joinPath(checkout, directory, name);
      const [exists] = yield* disk.inspect([path]);
      if (!exists && !dryRun) yield* disk.write(path, text);
      (exists ? kept : created).push(name);
    }
    return {
      test,
      setup,
      created,
      kept,
      validations: validations.map(({ command }) => command),
      offer: hook && !isCovered(hook, validations) ? hook : null,
    };
  });
