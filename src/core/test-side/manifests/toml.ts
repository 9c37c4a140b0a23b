import { parse, stringify } from 'smol-toml';
import type { Reach } from '../reach/reach.ts';
import { settingsKeysOf } from '../tools.ts';
import { type Data, differing, isSame, type KeyPath, keysAt, parsed, recordOf, withEntriesOf } from './data.ts';

const read = (text: string): Data | null => parsed(text, (it) => parse(it, { integersAsBigInt: true }));

function restore(before: string, after: string, held: (old: Data, now: Data) => ReadonlyArray<KeyPath>): string {
  const [old, now] = [read(before), read(after)];
  if (!old || !now) return after;
  const keys = differing(old, now, held(old, now));
  if (keys.length === 0) return after;
  const wanted = withEntriesOf(old, now, keys);
  return isSame(wanted, old) ? before : `${stringify(wanted, { numbersAsFloat: true }).trimEnd()}\n`;
}

export const pyproject = (before: string, after: string, _: string, reach: Reach): string =>
  restore(before, after, () => [
    ...['pytest', 'coverage', 'tox', 'nox'].map((tool) => ['tool', tool]),
    ...settingsKeysOf(reach.tools).map((key) => ['tool', key]),
    ...(reach.tools.has('hatch') ? [['tool', 'hatch', 'envs']] : []),
    ...(reach.tools.has('pdm') ? [['tool', 'pdm', 'scripts']] : []),
    ...(reach.tools.has('poe') ? [['tool', 'poe']] : []),
    ['project', 'entry-points', 'pytest11'],
    ['project', 'scripts', 'pytest'],
    ['tool', 'poetry', 'plugins', 'pytest11'],
    ['tool', 'uv', 'sources', 'pytest'],
  ]);

const TARGET_KEYS = ['test', 'harness', 'doctest'];

export function cargoToml(before: string, after: string, _: string, reach: Reach): string {
  const held = (old: Data, now: Data): ReadonlyArray<KeyPath> => {
    const [members, oldMembers] = [now, old].map((side) => recordOf(side.workspace));
    const isNarrowed = ['default-members', 'exclude'].filter((key) => members?.[key] && !oldMembers?.[key]);
    return [
      ['test'],
      ['package', 'autotests'],
      ...TARGET_KEYS.map((key) => ['lib', key]),
      ...keysAt(['profile'], old, now).flatMap((name) =>
        ['debug-assertions', 'overflow-checks'].map((key) => ['profile', name, key]),
      ),
      ...isNarrowed.map((key) => ['workspace', key]),
      ...(reach.tools.has('clippy') ? [['lints'], ['workspace', 'lints']] : []),
      ...(switchesOf(old.bin) === switchesOf(now.bin) ? [] : [['bin']]),
    ];
  };
  return restore(before, after, held);
}

/** Which of a list of targets have their tests switched off. */
const switchesOf = (targets: unknown): string =>
  (Array.isArray(targets) ? targets.map(recordOf) : [])
    .flatMap((target) => TARGET_KEYS.filter((key) => target[key] === false).map((key) => `${target.name}.${key}`))
    .join();
