import * as Effect from 'effect/Effect';
import { command, flag } from '../../../commands/frame/command.ts';
import { located } from '../../../commands/parameters.ts';
import { draftProposal } from '../operations/propose.ts';

export const governanceProposal = command({
  name: 'governance proposal',
  summary: 'Draft a proposal to change how the project uses Assay, with the figures as evidence',
  example: 'assay governance proposal --title "Allow two repair rounds" --research notes/reviews.md',
  flags: {
    title: flag.required('TEXT', 'What is proposed, in one line'),
    research: flag.repeated('PATH', 'A local file that it rests on'),
  },
  run: ({ title, research }) =>
    Effect.gen(function* () {
      const paths = (yield* Effect.forEach(research, located)).map(({ path }) => path);
      const { proposal, file, warnings } = yield* draftProposal({ title, research: paths });
      const text = `Drafted ${proposal.id}: ${proposal.title}\nFill in its sections in ${file}`;
      return { data: { proposal, file }, text, warnings };
    }),
});
