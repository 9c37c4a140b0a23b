import { basename } from 'node:path';
import type * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import type { RunOutcome } from '../../engine/operations/run.ts';
import { type Flag, flag, type Reply } from '../cli/command.ts';
import type { Terminal } from '../cli/terminal.ts';
import { RUN_FLAGS } from '../parameters.ts';
import { paragraphs } from '../render/table.ts';
import { renderEvidence, replyWith } from '../render/work.ts';

const { reviewBudget: _unskippable, ...limits } = RUN_FLAGS;
export const LIMIT_FLAGS = limits;

export const WATCHDOG_HINT = 'Nothing is lost. `assay status` names the run, and how to go on.';

const folder = flag.required('DIR', "The run's folder, or its ID");

/** The folder is only a view, so its name is enough, even after `cargo clean` has removed it. */
export const RUN_DIR: Flag<string> = {
  ...folder,
  read: (words) => Either.map(folder.read(words), (path) => basename(path)),
};

export const replyWithRun = (outcome: RunOutcome): Effect.Effect<Reply, never, Terminal> => {
  const { id, dossier, branch } = outcome.work;
  const places = `The change is on ${branch}.\nRun folder: ${dossier}`;
  return replyWith(outcome, (paint) => paragraphs(renderEvidence(paint, outcome), places), {
    run_id: id,
    run_dir: dossier,
  });
};
