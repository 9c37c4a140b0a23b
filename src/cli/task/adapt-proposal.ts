import * as Effect from 'effect/Effect';
import { destination, MODEL_FLAGS } from '../../commands/agent-parameters.ts';
import { command, flag } from '../../commands/frame/command.ts';
import { located } from '../../commands/parameters.ts';
import { withProgress } from '../../commands/render/progress.ts';
import { listed, paragraphs } from '../../commands/render/table.ts';
import { shellWord } from '../../core/detect/shell-word.ts';
import { adaptProposal } from '../../engine/operations/work/adapt-proposal.ts';

export const adaptProposalCommand = command({
  name: 'task adapt-proposal',
  summary: 'Have the agent turn any document into a brief and a contract',
  example: 'assay task adapt-proposal --source docs/raw.md --output-dir docs/proposal',
  flags: {
    source: flag.required('FILE', 'The document to start from'),
    outputDir: flag.required('DIR', 'Where to write Prompt.md and Completion.md'),
    force: flag.switch('Replace them if they exist'),
    ...MODEL_FLAGS,
  },
  run: ({ source, outputDir, force, agent, model, reasoningEffort }) =>
    Effect.gen(function* () {
      const request = { source: yield* located(source), outputDir: yield* destination(outputDir), force };
      const adapted = yield* withProgress(
        adaptProposal({ ...request, agent, model, reasoning_effort: reasoningEffort }),
      );
      const create = `assay work create ID --brief ${shellWord(adapted.brief)} --contract ${shellWord(adapted.contract)}`;
      return {
        data: adapted,
        text: paragraphs(
          listed('Wrote:', [adapted.brief, adapted.contract]),
          `Read both, since Assay will run the contract's commands as you. Then:\n  ${create}`,
        ),
      };
    }),
});
