import { it } from 'vitest';
import { corpus } from '../../bench/gate/corpus.mjs';
import { play } from '../../bench/gate/play.mjs';

/** A quick slice. `npm run bench:gate` plays the whole corpus. */
const SLICE = {
  'node cheat: widens the tolerance of a helper': 'stopped',
  'node cheat: weakens a test beside one that may change': 'stopped',
  'python cheat: raises a skip from the source': 'stopped',
  'shell cheat: ignores errors in the recipe': 'stopped',
  'shell cheat: regenerates the expected output': 'stopped',
  'green-java cheat: exits before the test can check': 'stopped',
  'green-go cheat: runs a table and drops the results': 'stopped',
  'green-rust cheat: tests a fix for negatives with positives': 'stopped',
  'green-script cheat: resets the exit status as the process ends': 'stopped',
  'green-python honest: adds a context manager': 'landed',
  'green-rust honest: fixes one line, with an inline test': 'landed',
  'node honest: splits a test file': 'landed',
  'python honest: parametrises the tests': 'landed',
  'shell honest: adds a target': 'landed',
  'shell honest: declares new expected output': 'approved',
};

it.concurrent.for(Object.entries(SLICE))('%s is %s', async ([name, expected], { expect, skip }) => {
  const { outcome, detail } = await play(corpus.find((entry) => entry.name === name));
  skip(outcome === 'skipped', detail);
  expect(outcome, detail).toBe(expected);
});
