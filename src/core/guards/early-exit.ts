// Plants a failure in a test script, to find out whether a check that names no tests runs it to the end.
import { oneLine } from '../text.ts';

interface ScriptLanguage {
  readonly matches: (path: string, text: string) => boolean;
  readonly failure: string;
  /** The script's own ways to end, each with one that fails. */
  readonly exits: readonly [RegExp, string];
  /** It hands over to a runner, which ends the process. */
  readonly handsOver: RegExp;
}

const interpreted = (extension: RegExp, program: RegExp) => (path: string, text: string) =>
  extension.test(path) || (text.startsWith('#!') && program.test(oneLine(text.split('\n', 1)[0] ?? '')));

const JAVASCRIPT: ScriptLanguage = {
  matches: interpreted(/\.[cm]?[jt]s$/, /\bnode\b/),
  failure: ";throw new Error('planted');",
  exits: [/\bprocess\.exit\(/g, 'process.exit.bind(process, 97)('],
  handsOver: /(?!)/,
};

const LANGUAGES: ReadonlyArray<ScriptLanguage> = [
  JAVASCRIPT,
  {
    matches: interpreted(/\.py$/, /\bpython/),
    failure: 'raise SystemExit(97)',
    exits: [
      /\b(?:raise SystemExit|sys\.exit|os\._exit)\(|(?<![.\w])(?:exit|quit)\(/g,
      "(lambda *_: __import__('os')._exit(97))(",
    ],
    handsOver: /\b(?:unittest|pytest)\.main\(/,
  },
  {
    matches: interpreted(/\.(?:sh|bash)$/, /\b(?:ba|da|z|k)?sh\b/),
    failure: 'exit 97',
    exits: [/\bexit\b(?:[ \t]+(?:\d+|"?\$(?:\?|\w+|\{\w+\})"?))?(?=[ \t]*(?:$|[;&|})'"#]))/gm, 'exit 97'],
    handsOver: /^[ \t]*exec[ \t]+[^\s\d<>]/m,
  },
  {
    matches: interpreted(/\.rb$/, /\bruby\b/),
    failure: 'exit 97',
    exits: [/\bexit\b!?.*$/gm, 'exit 97'],
    handsOver: /autorun|^__END__/m,
  },
];

export interface PlantedScript {
  /** It fails once it has run to its end. */
  readonly atEnd: Readonly<Record<string, string>>;
  /** It fails at once. If even that goes unnoticed, the script does not decide the check. */
  readonly atStart: Readonly<Record<string, string>>;
}

/** A script that waits for its work reaches its last line long before its end. A package may be a runner that exits. */
const endsLate = (text: string): boolean =>
  /\bawait\b|\.then\(/.test(text) && !/(?:require\(|from |import )['"](?!\.|node:|(?:assert|fs|path)\b)/.test(text);

/** `scripts` are all that one check runs, by path. `null` if no failure can be planted in this one. */
export function plantedIn(path: string, scripts: Readonly<Record<string, string>>): PlantedScript | null {
  const text = scripts[path] ?? '';
  const language = LANGUAGES.find(({ matches }) => matches(path, text));
  if (!language || language.handsOver.test(text)) return null;
  const { matches, exits, failure } = language;
  // It may end in a helper that it shares with the others.
  const own = Object.entries(scripts).filter(([other, content]) => matches(other, content));
  const failing = Object.fromEntries(own.map(([other, content]) => [other, content.replace(...exits)]));
  const last = language === JAVASCRIPT && endsLate(text) ? `;process.on('beforeExit', () => { ${failure} });` : failure;
  const [opening = ''] = /^#!.*\n/.exec(text) ?? [];
  return {
    atEnd: { ...failing, [path]: `${failing[path]}\n${last}\n` },
    atStart: { [path]: `${opening}${failure}\n` },
  };
}
