import * as Effect from 'effect/Effect';
import { arg, command, flag, type Reply } from '../../../commands/frame/command.ts';
import { listed, paragraphs } from '../../../commands/render/table.ts';
import { failure } from '../../../core/errors.ts';
import type { FeatureContract } from '../model/views/contract.ts';
import { amendFeature, featureContract } from '../operations/features.ts';
import { FEATURE_FLAG, NAME_FLAG } from './flags.ts';
import { operatorOnly } from './operator-only.ts';

function replyOf(contract: FeatureContract): Reply {
  const { cwd } = contract.execution_context;
  const history = contract.command_history.map(
    ({ from, to, timestamp }) => `${timestamp}  ${from ? `\`${from}\` became` : 'added'} \`${to}\``,
  );
  const text = paragraphs(
    `${contract.feature_id}: ${contract.goal} (${contract.review_policy})`,
    ...contract.verification_claims,
    listed('In scope:', contract.scope_in),
    listed('Out of scope:', contract.scope_out),
    listed(`These must pass${cwd === '.' ? '' : `, in ${cwd}`}:`, contract.verification_commands),
    listed('Check by hand:', contract.manual_checks),
    listed('Amendments:', history),
  );
  return { data: { contract }, text };
}

export const contract = command({
  name: 'campaign contract',
  summary: "Show a feature's contract, or as the operator amend its commands",
  example: 'assay campaign contract --feature-id F001 --update-command "npm test" "npm test -- csv"',
  args: { new: arg.optional('With --update-command: the command that takes its place') },
  flags: {
    featureId: FEATURE_FLAG,
    updateCommand: flag.text('OLD', 'Replace this verification command by NEW'),
    addCommand: flag.text('CMD', 'Add a verification command'),
    name: NAME_FLAG,
  },
  run: ({ new: replacement, updateCommand: from, addCommand, ...choice }) =>
    Effect.gen(function* () {
      const isUpdate = from !== undefined || replacement !== undefined;
      if (isUpdate && (!from?.trim() || replacement === undefined || addCommand !== undefined)) {
        const hint = 'Pass --update-command "OLD" "NEW", or --add-command "CMD". Name a feature with --feature-id.';
        return yield* failure('usage', 'That is not one whole amendment.', hint);
      }
      const to = replacement ?? addCommand;
      if (to === undefined) return replyOf(yield* featureContract(choice));
      yield* operatorOnly("change a feature's commands");
      return replyOf(yield* amendFeature({ ...choice, from, to }));
    }),
});
