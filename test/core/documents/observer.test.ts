import * as Either from 'effect/Either';
import { expect, it } from 'vitest';
import { parseObserver } from '../../../src/core/documents/config.ts';

const parsed = (...texts) => parseObserver(texts.map((text, at) => ({ file: `${at}.toml`, text })));

it('lets a later file override a switch and add to a list, but not undo strict mode', () => {
  const settings = parsed(
    '[observer]\nstrict = true\nenabled = false\nguard.off = "drop_stash"',
    '[observer]\nstrict = false\nenabled = true\npreviews = true\nguard.off = ["forced_push"]',
  );
  expect(Either.getOrThrow(settings)).toMatchObject({
    strict: true,
    enabled: true,
    previews: false,
    guard: { off: ['drop_stash', 'forced_push'] },
  });
});

it('names the rules when one that is switched off does not exist', () => {
  const [{ message, hint }] = Either.getOrThrow(Either.flip(parsed('[observer.guard]\noff = ["force_push"]')));
  expect([message, hint]).toEqual([expect.stringContaining('0.toml:2'), expect.stringContaining('"forced_push"')]);
});
