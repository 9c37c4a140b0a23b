// What a commitlint config demands. It may be a program, which is not run: only rules written out in full are read.

const EXTENSIONS = ['js', 'cjs', 'mjs', 'ts', 'cts', 'mts'];

/** In the order in which commitlint looks. */
export const COMMITLINT_FILES: ReadonlyArray<string> = [
  'package.json',
  '.commitlintrc',
  ...['json', 'yaml', 'yml', ...EXTENSIONS].map((extension) => `.commitlintrc.${extension}`),
  ...EXTENSIONS.map((extension) => `commitlint.config.${extension}`),
];

/** An empty list allows any. */
export interface LintRules {
  readonly types: ReadonlyArray<string>;
  readonly scopes: ReadonlyArray<string>;
  readonly scope: 'required' | 'forbidden' | null;
  readonly letter: 'upper' | 'lower' | null;
  readonly width: number | null;
}

const CONFIG_CHARS = 100_000;
const COMMENT = /\/\*[^*]*(?:\*(?!\/)[^*]*)*\*\/|(?:^|\s)(?:\/\/|#).*/g;

/** The condition and the values of a rule that is on. */
function ruleIn(config: string, name: string, isYaml: boolean): ReadonlyArray<string> {
  const [, rest = ''] = config.split(new RegExp(`${name}['"]?\\s*:`), 2);
  const [text = ''] = rest.split(/[\w-]+['"]?\s*:|[}(]/, 1);
  const [, level = '', condition = '', value = ''] = /^\W*([\w.]+)\W+(always|never)\b['"]?(.*)/s.exec(text) ?? [];
  const isComputed = !isYaml && value.includes('...');
  if (!level || /^0$|Disabled$/.test(level) || isComputed) return [];
  const words = isYaml ? /\w[\w./-]*/g : /(?<=['"])\w[\w./ -]*(?=['"])|\b\d+\b/g;
  return [condition, ...(value.match(words) ?? [])];
}

/** `texts` are those of `COMMITLINT_FILES`. `null` if there is no config. */
export function readLintRules(texts: ReadonlyArray<string | null>): LintRules | null {
  const [manifest, ...others] = texts;
  const [, inManifest] = manifest?.split(/"commitlint"\s*:\s*\{/, 2) ?? [];
  const at = others.findIndex((text) => text !== null);
  const config = (inManifest ?? others[at])?.slice(0, CONFIG_CHARS).replace(COMMENT, '');
  if (config === undefined) return null;
  const isYaml = inManifest === undefined && /(?:rc|ya?ml)$/.test(COMMITLINT_FILES[at + 1] ?? '');
  const rule = (name: string): ReadonlyArray<string> => ruleIn(config, name, isYaml);
  const always = (name: string): ReadonlyArray<string> => (rule(name)[0] === 'always' ? rule(name).slice(1) : []);
  const [empty] = rule('scope-empty');
  const cases = always('subject-case');
  const wantsCapital = cases.includes('sentence-case') && !cases.includes('lower-case');
  return {
    types: always('type-enum'),
    scopes: always('scope-enum'),
    scope: empty ? (empty === 'never' ? 'required' : 'forbidden') : null,
    letter: wantsCapital ? 'upper' : config.includes('subject-case') && !cases.length ? null : 'lower',
    width: Number(always('header-max-length')[0]) || (config.includes('config-angular') ? 72 : null),
  };
}
