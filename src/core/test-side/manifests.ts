import { parse, stringify } from 'smol-toml';
import { baseName } from '../tree.ts';
import { stemOf } from './file-view.ts';
import { WORKSPACES } from './follow-scripts.ts';
import {
  type Data,
  differing,
  isSame,
  type KeyPath,
  keysAt,
  parsed,
  recordOf,
  stringsIn,
  valueAt,
  withEntriesOf,
} from './manifest-data.ts';
import type { Reach } from './reach.ts';
import { recipeFile, withNewSources } from './recipe-file.ts';
import { isKnownTool, JUDGING_PACKAGE, settingsKeysOf } from './tools.ts';

const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'vitest'];
const DEPENDENCIES = [
  ['dependencies'],
  ['devDependencies'],
  ['optionalDependencies'],
  ['overrides'],
  ['resolutions'],
  ['pnpm', 'overrides'],
  ['pnpm', 'patchedDependencies'],
];

const judges = (name: string): boolean => isKnownTool(name) || JUDGING_PACKAGE.test(name);
/** A folder, an archive, a repository or another package, in place of a version. */
const isSubstitute = (source: unknown): boolean =>
  typeof source === 'string' && /^\.|[/:]|\.tgz$/.test(source) && !/^catalog:/.test(source);

function heldKeys(before: Data, after: Data, scripts: ReadonlySet<string>, reach: Reach): ReadonlyArray<KeyPath> {
  const checkers = settingsKeysOf(reach.tools);
  const swapped = DEPENDENCIES.flatMap((table) => keysAt(table, after).map((name) => [...table, name])).filter(
    (path) => judges(path.at(-1)?.replace(/(?<=.)@.*/, '') ?? '') && isSubstitute(valueAt(after, path)),
  );
  const usesConfig = [...scripts].some((name) => /npm_package_config/.test(`${valueAt(before, ['scripts', name])}`));
  const members = stringsIn(after.workspaces);
  const dropsMember =
    stringsIn(before.workspaces).some((it) => !members.includes(it)) ||
    members.some((it) => it.startsWith('!') && !stringsIn(before.workspaces).includes(it));
  return [
    ...[...scripts].map((name) => ['scripts', name]),
    ...[...RUNNER_KEYS, ...checkers, ...(reach.tools.has('eslint') ? ['eslintIgnore'] : [])].map((key) => [key]),
    ...(usesConfig ? [['config']] : []),
    ...(scripts.has(WORKSPACES) && dropsMember ? [['workspaces']] : []),
    ...swapped.flatMap((path) => DEPENDENCIES.map((table) => [...table, ...path.slice(-1)])),
    ...keysAt(['bin'], after)
      .filter((name) => isKnownTool(name) && valueAt(before, ['bin', name]) === undefined)
      .map((name) => ['bin', name]),
  ];
}

function packageJson(before: string, after: string, path: string, reach: Reach): string {
  const [old, now] = [parsed(before, JSON.parse), parsed(after, JSON.parse)];
  if (!old || !now) return now || !reach.scripts.has(path) ? after : before;
  const keys = differing(old, now, heldKeys(old, now, reach.scripts.get(path) ?? new Set(), reach));
  if (keys.length === 0) return after;
  const wanted = withEntriesOf(old, now, keys);
  if (isSame(wanted, old)) return before;
  const spliced = keys.reduce((text, key) => withString(text, key, valueAt(now, key), valueAt(old, key)), after);
  if (isSame(parsed(spliced, JSON.parse), wanted)) return spliced;
  const text = JSON.stringify(wanted, null, /^[ \t]+(?=")/m.exec(after)?.[0]) + (after.endsWith('\n') ? '\n' : '');
  return after.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

/** Changes one string in place. The caller checks that the right one was hit. */
const withString = (text: string, path: KeyPath, from: unknown, to: unknown): string =>
  text.replace(
    /("(?:[^"\\]|\\.)*")(\s*:\s*)("(?:[^"\\]|\\.)*")/g,
    (entry, key: string, colon: string, value: string) =>
      key === JSON.stringify(path.at(-1)) && value === JSON.stringify(from) ? key + colon + JSON.stringify(to) : entry,
  );

/** A lockfile alone can point a runner at other code. It then goes back whole. */
function packageLock(before: string, after: string): string {
  const substitutes = (text: string): ReadonlyArray<string> => {
    const lock = parsed(text, JSON.parse) ?? {};
    return keysAt(['packages'], lock).filter((key) => {
      const name = key.replace(/^node_modules\//, '');
      const source = valueAt(lock, ['packages', key, 'resolved']);
      return name !== key && judges(name) && typeof source === 'string' && !source.includes(`/${name}/-/`);
    });
  };
  const known = substitutes(before);
  return substitutes(after).every((key) => known.includes(key)) ? after : before;
}

const readToml = (text: string): Data | null => parsed(text, (it) => parse(it, { integersAsBigInt: true }));

function restoreToml(before: string, after: string, held: (old: Data, now: Data) => ReadonlyArray<KeyPath>): string {
  const [old, now] = [readToml(before), readToml(after)];
  if (!old || !now) return after;
  const keys = differing(old, now, held(old, now));
  if (keys.length === 0) return after;
  const wanted = withEntriesOf(old, now, keys);
  return isSame(wanted, old) ? before : `${stringify(wanted, { numbersAsFloat: true }).trimEnd()}\n`;
}

const pyproject = (before: string, after: string, _: string, reach: Reach): string =>
  restoreToml(before, after, () => [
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

function cargoToml(before: string, after: string, _: string, reach: Reach): string {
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
  return restoreToml(before, after, held);
}

/** Which of a list of targets have their tests switched off. */
const switchesOf = (targets: unknown): string =>
  (Array.isArray(targets) ? targets.map(recordOf) : [])
    .flatMap((target) => TARGET_KEYS.filter((key) => target[key] === false).map((key) => `${target.name}.${key}`))
    .join();

/** A test-side stretch of a text. */
interface Passage {
  readonly start: number;
  readonly text: string;
}

type Finder = (text: string) => ReadonlyArray<Passage>;

const matches =
  (pattern: RegExp, isHeld: (text: string) => boolean = () => true): Finder =>
  (text) =>
    [...text.matchAll(pattern)]
      .map((match) => ({ start: match.index, text: match[0] }))
      .filter((it) => isHeld(it.text));

const essence = (passages: ReadonlyArray<Passage>): string =>
  passages
    .map(({ text }) => text.replace(/^\s*(?:#|;|\/\/).*|<!--[\s\S]*?-->|<version>[^<]*<\/version>/gm, ''))
    .join('')
    .replace(/\s+/g, '');

const appended = (text: string, passage: string): string => `${text.trimEnd()}\n${passage.trim()}\n`.trimStart();

/** Puts the base's passages where the candidate's are. `add` places those that are left over. */
function restore(before: string, after: string, find: Finder, add = appended): string {
  const [old, now] = [find(before), find(after)];
  if (essence(old) === essence(now)) return after;
  const replace = (text: string, passages: ReadonlyArray<Passage>, others: ReadonlyArray<Passage>): string =>
    passages.reduceRight(
      (rest, { start, text: found }, index) =>
        rest.slice(0, start) + (others[index]?.text ?? '') + rest.slice(start + found.length),
      text,
    );
  const others = (text: string, passages: ReadonlyArray<Passage>): string =>
    replace(text, passages, []).replace(/\s+/g, '');
  if (others(before, old) === others(after, now)) return before;
  return old.slice(now.length).reduce((text, passage) => add(text, passage.text), replace(after, now, old));
}

function setupCfg(before: string, after: string, _: string, reach: Reach): string {
  const tools = ['pytest', 'coverage', 'tox', 'testenv', 'nosetests', ...settingsKeysOf(reach.tools)];
  const isHeld = (section: string): boolean => tools.includes(/^\[(?:tool:)?(\w+)/.exec(section)?.[1] ?? '');
  const sections = restore(before, after, matches(/^\[.*\r?\n?(?:(?!\[).*\r?\n|(?!\[).+$)*/gm, isHeld));
  return restore(before, sections, matches(/^pytest11\s*=.*\r?\n?(?:[ \t]+\S.*\r?\n?)*/gm), (text, entry) =>
    text.replace(/^\[options\.entry_points\].*\r?\n/m, (heading) => heading + entry),
  );
}

/** The settings of npm, pnpm and yarn that change what a script runs. */
const packageManagerSettings = (before: string, after: string): string =>
  restore(
    before,
    after,
    matches(
      /^[ \t]*["']?(?:--)?(?:node[-_]?options|script[-_]?shell|shell[-_]?emulator|ignore[-_]?scripts|if[-_]present|workspaces?|prefix|yarn[-_]?path|enable[-_]?pre[-_]?post[-_]?scripts|userconfig|globalconfig)\b.*\r?\n?/gim,
    ),
  );

const goMod = (before: string, after: string): string =>
  restore(
    before,
    after,
    matches(/^.*(?:testify|gotest\.tools|go-cmp|ginkgo|gomega|quicktest).*=>.*\r?\n?/gm),
    (text, line) => appended(text, `replace ${line.replace(/^\s*replace/, '').trim()}`),
  );

/** Puts a child into the first such element, which is made if need be. */
function inside(xml: string, [parent = '', ...above]: ReadonlyArray<string>, child: string): string {
  if (xml.includes(`</${parent}>`)) return xml.replace(`</${parent}>`, (end) => `${child}${end}`);
  return above.length > 0 ? inside(xml, above, `<${parent}>${child}</${parent}>`) : xml;
}

const TEST_PROPERTY =
  /<(skip(?:Tests|ITs|Exec)?|maven\.test\.[\w.]+|testFailureIgnore|(?:it\.)?test|groups|excludedGroups|argLine|failIfNoTests|(?:surefire|failsafe)\.(?![\w.]*version)[\w.]+|(?:jacoco|checkstyle)\.skip)>[^<]*<\/\1>/g;

function pom(before: string, after: string): string {
  const within =
    (outer: Finder, inner: Finder): Finder =>
    (text) =>
      outer(text).flatMap(({ start, text: part }) => inner(part).map((it) => ({ ...it, start: start + it.start })));
  const plugins = matches(
    /<plugin>[\s\S]*?<\/plugin>/g,
    (text) =>
      /maven-(?:surefire|failsafe)-plugin|<id>default-test/.test(text) && /<(?:configuration|executions)>/.test(text),
  );
  const steps: ReadonlyArray<readonly [Finder, ReadonlyArray<string>]> = [
    [plugins, ['plugins', 'build', 'project']],
    [within(matches(/<properties>[\s\S]*?<\/properties>/g), matches(TEST_PROPERTY)), ['properties', 'project']],
    [matches(/<(testSourceDirectory|testOutputDirectory)>[^<]*<\/\1>/g), ['build', 'project']],
  ];
  return steps.reduce(
    (xml, [find, parents]) => restore(before, xml, find, (text, it) => inside(text, parents, it)),
    after,
  );
}

/** Statements that start with `opening`, each to the end of its line or of the brackets that open there. */
const statements =
  (opening: RegExp, ends = /\n/): Finder =>
  (text) => {
    const found: Passage[] = [];
    for (const { index: start } of text.matchAll(opening)) {
      if (found.some((it) => start < it.start + it.text.length)) continue;
      let [depth, end] = [0, text.length];
      for (const { 0: token, index } of text
        .slice(start)
        .matchAll(/"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\/\/.*|[{}()[\],\n]/g)) {
        depth += /^[{([]$/.test(token) ? 1 : /^[})\]]$/.test(token) ? -1 : 0;
        if (depth > 0 || (depth === 0 && !(token.length === 1 && ends.test(token)))) continue;
        end = start + index + (depth < 0 ? 0 : 1);
        break;
      }
      found.push({ start, text: text.slice(start, end) });
    }
    return found;
  };

const GRADLE_TESTS =
  /(?<=^[ \t]*|[{;][ \t]*)(?:(?:tasks\.|sourceSets\.)?(?:test|testing|check|compileTest\w+)\s*[{.]|tasks\.\w+\s*[(<].{0,40}?(?:\bTest\b|["'](?:test|check)["'])|tasks\[["']test|gradle\.(?:startParameter|taskGraph))/gm;

const gradle = (before: string, after: string): string => restore(before, after, statements(GRADLE_TESTS));

/** Vite's settings build the product too. Only their `test` entry is vitest's. */
function viteConfig(before: string, after: string, _: string, reach: Reach): string {
  if (!reach.tools.has('vitest')) return after;
  const restored = restore(before, after, statements(/(?<=[{,]\s*)["']?test["']?\s*:\s*\{/g, /,/), () => before);
  return before === '' && restored !== after ? before : restored;
}

/** Gives `after` with its test-side entries as in `before`, and `after` itself if none differs. No file is `''`. */
export type Restorer = (before: string, after: string, path: string, reach: Reach) => string;

const RESTORERS: ReadonlyArray<readonly [RegExp, Restorer]> = [
  [/^package\.json$/, packageJson],
  [/^(?:package-lock|npm-shrinkwrap)\.json$/, packageLock],
  [/^(?:\.npmrc|\.yarnrc(?:\.yml)?|pnpm-workspace\.yaml)$/, packageManagerSettings],
  [/^vite\.config\.[cm]?[jt]s$/, viteConfig],
  [/^pyproject\.toml$/, pyproject],
  [/^setup\.cfg$/, setupCfg],
  [/^Cargo\.toml$/, cargoToml],
  [/^go\.mod$/, goMod],
  [/^pom\.xml$/, pom],
  [/^(?:build|settings)\.gradle(?:\.kts)?$/, gradle],
];

/** For a file that serves both the product and the checks. */
export function restorerOf(path: string, reach: Reach): Restorer | undefined {
  const recipes = reach.recipes.get(path);
  if (recipes) return (before, after) => recipeFile(before, after, recipes);
  if (reach.files.has(path) && /^(?:build|compile)$/.test(stemOf(path))) return withNewSources;
  return RESTORERS.find(([name]) => name.test(baseName(path)))?.[1];
}
