import * as Either from 'effect/Either';
import { expect, it } from 'vitest';
import { parseContract } from '../../../src/core/documents/contract.ts';
import { renderContract } from '../../../src/core/dossier/pages.ts';
import { executorPrompt } from '../../../src/core/prompts/work.ts';
import { defaultValidation } from '../../../src/core/spec/work-spec.ts';
import { fold } from '../../../src/core/work/evolve.ts';
import { scriptedLedger } from '../../../src/testing/replay/valid-ledgers.ts';

it.each([
  ['a plain command', 'npm test'],
  ['two spaces', "grep 'a  b' out.txt"],
  ['a tab', "cut -d '\t' -f 1 out.txt"],
  ['a no-break space', "grep '1\u00a0000' out.txt"],
  ['more than a line can show', `node --test ${'test/a.js '.repeat(500)}test/last.js`],
])('a contract that Assay draws up, and the prompt, keep %s as it is', (_, command) => {
  const text = renderContract({ requirements: [], validations: [defaultValidation('VAL-1', command)] });
  expect(Either.getOrThrow(parseContract({ file: 'Contract.md', text })).validations[0].command).toBe(command);
  const work = fold(scriptedLedger({ contract: text, acts: [] }).events);
  expect(executorPrompt(work, 'Mend it.', [], [])).toContain(command);
});
