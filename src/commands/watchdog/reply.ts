import { basename, resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import type { RunOutcome } from '../../engine/operations/work/run.ts';
import { flag, type Reply } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { RUN_FLAGS } from '../parameters.ts';
import { paragraphs } from '../render/table.ts';
import { renderEvidence, replyWith } from '../render/work.ts';

const { reviewBudget: _unskippable, ...limits } = RUN_FLAGS;
export const LIMIT_FLAGS = limits;

export const WATCHDOG_HINT = 'Nothing is lost. `assay status` names the run, and how to go on.';

export const RUN_DIR = flag.required('DIR', "The run's folder, or its ID");

/** The folder is only a view, so its name is enough, even after `cargo clean` has removed it. */
export const runIn = (typed: string): Effect.Effect<string, never, Terminal> =>
  Effect.map(Terminal, ({ cwd }) => basename(resolve(cwd, typed)));

export const replyWithRun = (outcome: RunOutcome): Effect.Effect<Reply, never, Terminal> => {
  const { id, dossier, branch, base, candidate } = outcome.work;
  const places = `${candidate?.tree === base?.tree ? 'Nothing has changed' : 'The change is'} on ${branch}.\nRun folder: ${dossier}`;
  return replyWith(outcome, (paint) => paragraphs(renderEvidence(paint, outcome), places), {
    run_id: id,
    run_dir: dossier,
  });
};
