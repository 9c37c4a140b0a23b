import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import { campaignView } from '../../core/campaign/overview.ts';
import { type Campaign, featuresOf } from '../../core/campaign/state.ts';
import { type AssayError, failure } from '../../core/errors.ts';
import { type Issue, issue } from '../../core/issue.ts';
import { oneLine, some } from '../../core/text.ts';
import { type Flag, flag, type Reply } from '../cli/command.ts';
import { Terminal } from '../cli/terminal.ts';

export const NAME_FLAG = flag.text('NAME', 'The campaign (default: the one that is open)');

export const FEATURE_FLAG = flag.text('ID', 'The feature (default: the one in progress)');

export const FILES_FLAG: Flag<ReadonlyArray<string>> = {
  ...flag.repeated('PATHS', "Changed files, from the project's root, with commas between"),
  read: (words) => Either.right(words.flatMap((word) => word.split(',').flatMap((path) => path.trim() || []))),
};

/** A red baseline, and what the plan wrongly called done. */
function warningsOf(campaign: Campaign): ReadonlyArray<Issue> {
  const red = (campaign.baseline?.failures ?? []).map(({ command, error_summary }) =>
    issue(
      'validation_failed',
      `The baseline is red: \`${command}\` fails before any feature. ${oneLine(error_summary)}`,
      'If the workflow requires it, no feature lands until one mends it. Put that one first.',
    ),
  );
  const refuted = featuresOf(campaign, 'pending')
    .filter(({ spec, lastFailure, started }) => spec.status === 'done' && lastFailure && !started)
    .map(({ spec }) => spec.id);
  const message = `Marked done in the plan, but not verified, and so pending: ${some(refuted)}.`;
  return [
    ...(featuresOf(campaign, 'done').some(({ started }) => started) ? [] : red),
    ...(refuted.length ? [issue('validation_failed', message, 'See `assay campaign summary`.')] : []),
  ];
}

/** `held` says whether a run of it is alive. */
export const campaignReply = (campaign: Campaign, text: string, held = false): Reply => ({
  data: { campaign: campaignView(campaign, held) },
  text,
  warnings: warningsOf(campaign),
});

/** What Assay, Claude Code and Codex set for the commands of an agent. */
const SIGNS_OF_AN_AGENT = ['ASSAY_ROLE', 'CLAUDECODE', 'CODEX_THREAD_ID'];

/** Stops an agent from lowering its own bar. It is no defence against one that edits its environment. */
export const operatorOnly = (
  act: string,
  signs: ReadonlyArray<string> = SIGNS_OF_AN_AGENT,
): Effect.Effect<void, AssayError, Terminal> =>
  Effect.flatMap(Terminal, ({ env }) => {
    const sign = signs.find((name) => env[name]);
    if (!sign) return Effect.void;
    const message = `Only the operator may ${act}, and ${sign} shows that an agent is asking.`;
    const hint = 'Ask the operator to run this command in a terminal of their own.';
    return Effect.fail(failure('approval_needed', message, hint));
  });
