import * as Effect from 'effect/Effect';
import { arg, command, flag, type Reply } from '../../../commands/frame/command.ts';
import { columns, paragraphs } from '../../../commands/render/table.ts';
import { type AssayError, failure } from '../../../core/errors.ts';
import { countsOf, progressLine } from '../model/overview.ts';
import { autodriveIssues } from '../model/schedule.ts';
import {
  type AutodriveStatus,
  autodriveStatus,
  failAutodrive,
  resetAutodrive,
  setAutodrive,
} from '../operations/autodrive.ts';
import { NAME_FLAG } from './flags.ts';
import { operatorOnly } from './operator-only.ts';

const CONSEQUENCES = {
  on: 'Next: assay campaign run',
  off: 'A run under autodrive finishes the features in hand, and starts no other.',
  reset: 'Turn it on again with `assay campaign autodrive on`.',
  fail: 'Autodrive starts nothing until `assay campaign autodrive reset`.',
  status: '',
};

function replyOn({ campaign, review }: AutodriveStatus, consequence: string): Reply {
  const { on, iterations, maxIterations, failure: marker } = campaign.autodrive;
  const warnings = autodriveIssues(campaign);
  const facts = columns([
    ['Features started', `${iterations} of at most ${maxIterations}`],
    ['Fail marker', marker ?? 'none'],
    ['Progress', progressLine(countsOf(campaign))],
    ...(review ? [['Final review', `${review.verdict}; see ${review.path}`]] : []),
  ]);
  return {
    data: {
      name: campaign.name,
      autodrive: { on, iterations, max_iterations: maxIterations, failure: marker },
      review,
    },
    text: paragraphs(`Autodrive is ${on ? 'on' : 'off'} for ${campaign.name}.`, facts, !warnings.length && consequence),
    warnings,
  };
}

const misuse = (message: string): AssayError => failure('usage', message, 'See `assay campaign autodrive --help`.');

export const autodrive = command({
  name: 'campaign autodrive',
  summary: 'Have `campaign run` go unattended, within a cap, and end with five reviews',
  example: 'assay campaign autodrive on --max-iterations 40',
  args: { action: arg.optionalChoice(['on', 'status', 'off', 'reset'] as const, 'What to do (default: status)') },
  flags: {
    maxIterations: flag.count('N', 'With `on`: the most features to start in all (at first 20)', { min: 1 }),
    fail: flag.switch('Set the fail marker, which stops autodrive until `reset`'),
    reason: flag.text('TEXT', 'With --fail: what a person must see to'),
    name: NAME_FLAG,
  },
  run: ({ action, maxIterations, fail, reason, name }) =>
    Effect.gen(function* () {
      if (fail && action) return yield* misuse(`--fail does not go with \`${action}\`.`);
      if (reason !== undefined && !fail) return yield* misuse('--reason goes only with --fail.');
      if (maxIterations && action !== 'on') return yield* misuse('--max-iterations goes only with `on`.');
      const chosen = fail ? 'fail' : (action ?? 'status');
      // The operator's own assistant may steer. An agent that Assay drives may only pull the brake.
      if (chosen !== 'fail' && chosen !== 'status') yield* operatorOnly('steer autodrive', ['ASSAY_ROLE']);
      const status = yield* {
        on: setAutodrive({ name, on: true, max_iterations: maxIterations }),
        off: setAutodrive({ name, on: false }),
        reset: resetAutodrive({ name }),
        fail: failAutodrive({ name, reason: reason ?? '' }),
        status: autodriveStatus({ name }),
      }[chosen];
      return replyOn(status, CONSEQUENCES[chosen]);
    }),
});
