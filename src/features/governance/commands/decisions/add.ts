import * as Effect from 'effect/Effect';
import { ENTRY_FLAGS } from '../../../../commands/entry-flags.ts';
import { command, flag } from '../../../../commands/frame/command.ts';
import { addDecision } from '../../operations/decisions.ts';

export const decisionsAdd = command({
  name: 'decisions add',
  summary: 'Record a decision; without --path, every later work is told of it',
  example: 'assay decisions add --title "Money is whole cents" --reason "Floats round badly"',
  flags: { ...ENTRY_FLAGS, supersedes: flag.text('ID', 'The decision that this one replaces') },
  run: ({ path, ...request }) =>
    Effect.map(addDecision({ ...request, paths: path }), (data) => {
      const { id, title, supersedes } = data.decision;
      return {
        data,
        text: `Recorded ${id}${supersedes ? ` in place of ${supersedes}` : ''}: ${title}\nIndex: ${data.index}`,
      };
    }),
});
