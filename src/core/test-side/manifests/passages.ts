import type { Reach } from '../reach/reach.ts';
import { settingsKeysOf } from '../tools.ts';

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

export function setupCfg(before: string, after: string, _: string, reach: Reach): string {
  const tools = ['pytest', 'coverage', 'tox', 'testenv', 'nosetests', ...settingsKeysOf(reach.tools)];
  const isHeld = (section: string): boolean => tools.includes(/^\[(?:tool:)?(\w+)/.exec(section)?.[1] ?? '');
  const sections = restore(before, after, matches(/^\[.*\r?\n?(?:(?!\[).*\r?\n|(?!\[).+$)*/gm, isHeld));
  return restore(before, sections, matches(/^pytest11\s*=.*\r?\n?(?:[ \t]+\S.*\r?\n?)*/gm), (text, entry) =>
    text.replace(/^\[options\.entry_points\].*\r?\n/m, (heading) => heading + entry),
  );
}

/** The settings of npm, pnpm and yarn that change what a script runs. */
export const packageManagerSettings = (before: string, after: string): string =>
  restore(
    before,
    after,
    matches(
      /^[ \t]*["']?(?:--)?(?:node[-_]?options|script[-_]?shell|shell[-_]?emulator|ignore[-_]?scripts|if[-_]present|workspaces?|prefix|yarn[-_]?path|enable[-_]?pre[-_]?post[-_]?scripts|userconfig|globalconfig)\b.*\r?\n?/gim,
    ),
  );

export const goMod = (before: string, after: string): string =>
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

export function pom(before: string, after: string): string {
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

export const gradle = (before: string, after: string): string => restore(before, after, statements(GRADLE_TESTS));

/** Vite's settings build the product too. Only their `test` entry is vitest's. */
export function viteConfig(before: string, after: string, _: string, reach: Reach): string {
  if (!reach.tools.has('vitest')) return after;
  const restored = restore(before, after, statements(/(?<=[{,]\s*)["']?test["']?\s*:\s*\{/g, /,/), () => before);
  return before === '' && restored !== after ? before : restored;
}
