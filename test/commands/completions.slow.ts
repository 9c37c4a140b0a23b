import { expect, it } from 'vitest';
import { commandNamed, flagName, GLOBAL_FLAGS, wordsAfter } from '../../src/commands/frame/command.ts';
import { ASSAY_CATALOGUE, NAMES } from './fixtures/assay.ts';
import { scratchFolder } from './fixtures/scratch.ts';
import { isInstalled, offers, SHELLS } from './fixtures/shells.ts';

const scratch = scratchFolder();

function expectedAfter(name) {
  const flags = Object.entries({ ...commandNamed(ASSAY_CATALOGUE, name)?.flags, ...GLOBAL_FLAGS });
  return [
    [`${name} --`, flags.map(([key]) => `--${flagName(key)}`)],
    ...flags.flatMap(([key, { choices }]) => (choices ? [[`${name} --${flagName(key)} `, [...choices]]] : [])),
    ...wordsAfter(ASSAY_CATALOGUE, name).map((word, _, words) => [
      `${name} ${word[0]}`,
      words.filter((other) => other[0] === word[0]),
    ]),
  ].map(([line, offered]) => [line, offered.sort()]);
}

it.for(SHELLS)("%s offers each of Assay's commands its own flags, choices and verbs", async (shell, { skip }) => {
  skip(!isInstalled(shell), `${shell} is not installed`);
  const expected = Object.fromEntries(['', ...NAMES].flatMap(expectedAfter));
  expect(await offers(shell, ASSAY_CATALOGUE, Object.keys(expected), scratch)).toEqual(expected);
});
