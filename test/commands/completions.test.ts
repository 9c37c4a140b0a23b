import { expect, it } from 'vitest';
import { completionsCommand } from '../../src/commands/frame/run.ts';
import { scratchFolder } from './fixtures/scratch.ts';
import { isInstalled, offers, SHELLS } from './fixtures/shells.ts';
import { toy } from './fixtures/toy.ts';

const scratch = scratchFolder();
const catalogue = { ...toy, commands: [...toy.commands, completionsCommand(() => catalogue)] };

const EVERYWHERE = {
  wo: ['work'],
  'work r': ['record-ci', 'run'],
  '--json work s': ['show'],
  '--project-root sub work s': ['show'],
  'work notes a': ['add'],
  'work notes add --j': ['--json'],
  'work run a --re': ['--review-budget'],
  'work run --force --no': ['--note'],
  'work run --tag a --ta': ['--tag'],
  'work run --mode ': ['heavy', 'lite'],
  'work show run --': ['--help', '--json', '--project-root'],
  'work record-ci --v': ['--version'],
  'completions z': ['zsh'],
  'fail de': ['defect'],
};

const PATHS = {
  // With no reply, bash completes the path itself.
  bash: { 'work run --brief my': [], '--project-root s': [] },
  zsh: { 'work run --brief my': ['my\\ brief.md'], '--project-root s': ['sub'] },
  fish: { 'work run --brief my': ['my brief.md'], '--project-root s': ['sub/'] },
};

it.for(SHELLS)('%s completes commands, flags, choices and paths', async (shell, { skip }) => {
  skip(!isInstalled(shell), `${shell} is not installed`);
  const expected = { ...EVERYWHERE, ...PATHS[shell] };
  expect(await offers(shell, catalogue, Object.keys(expected), scratch)).toEqual(expected);
});
