// Plants a failure in a test script, to find out whether a check that names no tests runs it to the end.
import { stemOf } from '../test-side/file-view.ts';

interface ScriptLanguage {
  readonly matches: (path: string, text: string) => boolean;
  /** The script, failing once it has run to its end. */
  readonly atEnd: (text: string) => string;
  /** The script, failing at once. */
  readonly atStart: (text: string) => string;
  /** The script's own ways to end, each with one that fails. */
  readonly exits: readonly [RegExp, string];
  /** It hands over to a runner, which ends the process. */
  readonly handsOver?: RegExp;
}

const openingOf = (text: string): string => /^#!.*\n/.exec(text)?.[0] ?? '';

const interpreted = (extension: RegExp, program: RegExp, failure: string): Omit<ScriptLanguage, 'exits'> => ({
  matches: (path, text) => extension.test(path) || program.test(openingOf(text)),
  atEnd: (text) => `${text}\n${failure}\n`,
  atStart: (text) => `${openingOf(text)}${failure}\n`,
});

const THROW = ";throw new Error('planted');";

/** A script that waits for its work reaches its last line long before its end. A package may be a runner that exits. */
const endsLate = (text: string): boolean =>
  /\bawait\b|\.then\(/.test(text) && !/(?:require\(|from |import )['"](?!\.|node:|(?:assert|fs|path)\b)/.test(text);

const JAVA_MAIN = /(?:public\s+)?static\s+void main\(/;

const javaMain = (body: string) => (text: string) =>
  text.replace(
    JAVA_MAIN,
    `public static void main(String[] words) throws Throwable { ${body} throw new Error("planted"); } static void planted(`,
  );

const LANGUAGES: ReadonlyArray<ScriptLanguage> = [
  {
    ...interpreted(/\.[cm]?[jt]s$/, /\bnode\b/, THROW),
    atEnd: (text) => `${text}\n${endsLate(text) ? `;process.on('beforeExit', () => { ${THROW} });` : THROW}\n`,
    exits: [/\bprocess\.exit\(/g, 'process.exit.bind(process, 97)('],
  },
  {
    ...interpreted(/\.py$/, /\bpython/, 'raise SystemExit(97)'),
    exits: [
      /\b(?:raise SystemExit|sys\.exit|os\._exit)\(|(?<![.\w])(?:exit|quit)\(/g,
      "(lambda *_: __import__('os')._exit(97))(",
    ],
    handsOver: /\b(?:unittest|pytest)\.main\(/,
  },
  {
    ...interpreted(/\.(?:sh|bash)$/, /\b(?:ba|da|z|k)?sh\b/, 'exit 97'),
    exits: [/\bexit\b(?:[ \t]+(?:\d+|"?\$(?:\?|\w+|\{\w+\})"?))?(?=[ \t]*(?:$|[;&|})'"#]))/gm, 'exit 97'],
    handsOver: /^[ \t]*exec[ \t]+[^\s\d<>]/m,
  },
  {
    ...interpreted(/\.rb$/, /\bruby\b/, 'exit 97'),
    exits: [/\bexit\b!?.*$/gm, 'exit 97'],
    handsOver: /autorun|^__END__/m,
  },
  {
    matches: (path) => path.endsWith('.java'),
    atEnd: javaMain('planted(words);'),
    atStart: javaMain(''),
    exits: [/\bSystem\.exit\(/g, '((java.util.function.IntConsumer) planted -> System.exit(97)).accept('],
  },
];

export interface PlantedScript {
  /** It fails once it has run to its end. */
  readonly atEnd: Readonly<Record<string, string>>;
  /** It fails at once. If even that goes unnoticed, the script does not decide the check. */
  readonly atStart: Readonly<Record<string, string>>;
}

/** `scripts` are all that one check runs, by path. `null` if no failure can be planted in this one. */
export function plantedIn(path: string, scripts: Readonly<Record<string, string>>): PlantedScript | null {
  const text = scripts[path];
  const language = text === undefined ? undefined : LANGUAGES.find(({ matches }) => matches(path, text));
  if (text === undefined || !language || language.handsOver?.test(text)) return null;
  const { matches, exits, atEnd, atStart } = language;
  // It may end in a helper that it shares with the others.
  const own = Object.entries(scripts).filter(([other, content]) => matches(other, content));
  const failing = Object.fromEntries(own.map(([other, content]) => [other, content.replace(...exits)]));
  return { atEnd: { ...failing, [path]: atEnd(text.replace(...exits)) }, atStart: { [path]: atStart(text) } };
}

const MOST_SCRIPTS = 4;

/** Each costs a run, so those come first that changed, or that name a changed file, and then the innermost. */
export function scriptsToTry(
  scripts: Readonly<Record<string, string>>,
  changed: ReadonlyArray<string>,
): ReadonlyArray<string> {
  const stems = changed.map(stemOf);
  const nearness = ([path, text]: readonly [string, string]): number =>
    changed.includes(path) ? 2 : Number(stems.some((stem) => text.includes(stem)));
  return Object.entries(scripts)
    .toReversed()
    .toSorted((a, b) => nearness(b) - nearness(a))
    .slice(0, MOST_SCRIPTS)
    .map(([path]) => path);
}
