import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { transformSync } from 'esbuild';
import picomatch from 'picomatch';
import { describe, expect, it } from 'vitest';

const KERNEL = ['engine', 'services', 'core'];

/** The rooms that each room may import, besides itself. Only the entry points, from `library` on, know features. */
const BELOW = {
  migrations: ['core'],
  core: ['migrations'],
  services: ['core'],
  engine: ['services', 'core'],
  adapters: ['services', 'core'],
  commands: KERNEL,
  library: ['features', 'adapters', ...KERNEL],
  'index.ts': ['library', 'features', ...KERNEL],
  testing: ['library', 'features', 'adapters', ...KERNEL],
  mcp: ['features', 'commands', ...KERNEL],
  hook: ['features', 'core'],
  cli: ['testing', 'mcp', 'library', 'features', 'commands', 'adapters', ...KERNEL],
};

/** The same for the rooms of a feature: first its own other rooms, then the kernel's. */
const BELOW_IN_FEATURE = {
  model: [[], ['core', 'migrations']],
  hook: [['model'], ['core']],
  browser: [['model'], ['core']],
  operations: [['model'], KERNEL],
  adapters: [
    ['model', 'operations'],
    ['adapters', ...KERNEL],
  ],
  commands: [
    ['model', 'operations', 'adapters'],
    ['commands', ...KERNEL],
  ],
  'index.ts': [['model', 'operations', 'adapters', 'commands'], KERNEL],
};

/** These run where Effect and Node's modules do not, so they cannot load a feature's index. */
const LIGHT_ROOMS = ['model', 'hook', 'browser'];

/** The one adapter that needs no Effect, and so may be shared with the hook. */
const ATOMIC_WRITER = 'src/adapters/filesystem/atomic-write.ts';

const isPure = picomatch(['src/core/**', 'src/features/*/model/**', 'migrations/**']);
const ENTRIES = ['src/cli/main.ts', 'src/hook/main.ts'];

/** Data and functions over it. Nothing here runs an effect, or reaches the system. */
const isPureLibrary = picomatch([
  'effect/{Array,Brand,Cause,Data,Either,Encoding,Equal,Function,JSONSchema,Match,Option,Order,ParseResult,Predicate,Record}',
  'effect/{Schema,SchemaAST,String,Struct,Types}',
  '{@decimalturn/toml-patch,@noble/hashes,@rgrove/parse-xml,diff,markdown-it,mustache,picomatch,smol-toml}{,/**}',
  '{jsonc-parser,unbash}{,/**}',
]);

const IMPURE =
  /\bDate\.now\b|\bnew Date\b(?!\([^)])|(?<!new )\bDate\(\)|\bMath\.random\b|(?<![.\w])(?:process|performance|crypto|globalThis|Buffer)[.[]|(?<![.\w])(?:require|fetch|setTimeout|setInterval)\(/g;
const AMBIENT =
  /(?<![.\w])(?:process\??\.(?:env|argv|stdin|stdout|stderr|exit|exitCode)\b|process\[|console\.)|=process\b(?![.?])/g;

// With this, esbuild drops comments, and writes each template as plain strings around its expressions.
const PLAIN_FORM = {
  minifyWhitespace: true,
  supported: { 'template-literal': false },
};
const LITERAL =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?<=[(,=:[!&|?{};>]|return)\/(?:\[(?:[^\]\\]|\\.)*\]|[^/\\[]|\\.)+\//g;

/** A file's imports, and its code without comments or the text of literals. */
function parse(path, source) {
  // A type import ties two rooms together as well, and would be compiled away.
  const untyped = source.replace(/^(import|export) type (?=[{*]|\w+ from)/gm, '$1 ');
  const tsconfigRaw = { compilerOptions: { verbatimModuleSyntax: true } };
  const imports = [];
  const code = transformSync(untyped, {
    ...PLAIN_FORM,
    loader: posix.extname(path).slice(1),
    tsconfigRaw,
  }).code.replace(LITERAL, (literal, at, whole) => {
    if (/\b(from|import\(?)$/.test(whole.slice(Math.max(0, at - 8), at))) imports.push(literal.slice(1, -1));
    return '""';
  });
  return { path, imports, code };
}

const roomOf = (path) => path.replace(/^src\//, '').split('/')[0];
const isRelative = (specifier) => specifier.startsWith('.');

const targetsOf = ({ path, imports }) => imports.filter(isRelative).map((it) => posix.join(posix.dirname(path), it));

/** The feature and its room, or nothing for a file that is in none. */
const placeOf = (path) => (roomOf(path) === 'features' ? path.split('/').slice(2, 4) : []);

function mayImport(path, target) {
  if (target === 'package.json' || (target === ATOMIC_WRITER && placeOf(path)[1] === 'hook')) return true;
  const [[feature, room], [otherFeature, otherRoom]] = [placeOf(path), placeOf(target)];
  if (!feature) return roomOf(path) === roomOf(target) || (BELOW[roomOf(path)]?.includes(roomOf(target)) ?? false);
  const [own, kernel] = BELOW_IN_FEATURE[room] ?? [[], []];
  // An evaluation makes repositories and starts whole engines on them, as an embedder does.
  if (!otherFeature)
    return kernel.includes(roomOf(target)) || (feature === 'eval' && ['library', 'adapters'].includes(roomOf(target)));
  const isBelow = room === otherRoom || own.includes(otherRoom);
  if (feature === otherFeature) return isBelow;
  return LIGHT_ROOMS.includes(room) ? isBelow : otherRoom === 'index.ts';
}

/** The features that lead back to themselves. */
function inCircles(sources) {
  const edges = sources.flatMap((file) => targetsOf(file).map((target) => [placeOf(file.path)[0], placeOf(target)[0]]));
  const between = edges.filter(([from, to]) => from && to && from !== to);
  const usedBy = (feature) => between.flatMap(([from, to]) => (from === feature ? [to] : []));
  return [...new Set(between.map(([from]) => from))].filter((feature) => {
    const reached = new Set(usedBy(feature));
    for (const each of reached) for (const further of usedBy(each)) reached.add(further);
    return reached.has(feature);
  });
}

/** The test kit stands in for a crash, and holds an embedder's ledger to its contract. */
const mayWriteLedgers = picomatch(['src/engine/ledger/writer.ts', 'src/{adapters,testing}/**']);
const LEDGER_WRITE =
  /[lL]edger\w*\)?\.(?:append|replace)\b|\{[^{}]*\b(?:append|replace)\b[^{}]*\}=(?:yield\*)?\s*[lL]edger\b/g;

/** Only a repair, and a session that finds its ledger changed or gone, put a verified text back. */
const mayRestoreLedgers = picomatch(['src/engine/ledger/{writer,session}.ts', 'src/engine/**/{open,repair*}.ts']);

/** Each rule gives what a file does against it. */
const RULES = {
  'imports point down': (file) => targetsOf(file).filter((target) => !mayImport(file.path, target)),
  'the core and the models are pure': ({ path, imports, code }) =>
    isPure(path)
      ? [...imports.filter((it) => !isRelative(it) && !isPureLibrary(it)), ...(code.match(IMPURE) ?? [])]
      : [],
  'only the entry touches the environment and the terminal': ({ path, imports, code }) =>
    ENTRIES.includes(path)
      ? []
      : [
          ...imports.filter((it) => /^((node:)?(process|console)|effect\/Console)$/.test(it)),
          ...(code.match(AMBIENT) ?? []),
        ],
  'only the stream writer writes to a ledger': ({ path, code }) => [
    ...((!mayWriteLedgers(path) && code.match(LEDGER_WRITE)) || []),
    ...((!mayRestoreLedgers(path) && code.match(/\b(?:restoreStream|decideAndAppend)\(/g)) || []),
  ],
  'imports of Effect are deep': ({ imports }) => imports.filter((it) => /^(effect|@effect\/[^/]+)(\/index)?$/.test(it)),
  'nothing is named utils': ({ path }) => path.match(/\butil(s|ities)?\b/gi) ?? [],
};

const files = ['src', 'migrations']
  .flatMap((top) => readdirSync(top, { recursive: true }).map((name) => `${top}/${name}`))
  .filter((path) => /(?<!\.d)\.tsx?$/.test(path))
  .map((path) => parse(path, readFileSync(path, 'utf8')));

it.each(Object.entries(RULES))('%s', (_, rule) => {
  expect(files.flatMap((file) => rule(file).map((found) => `${file.path}: ${found}`))).toEqual([]);
});

it('the features form no circle', () => {
  expect(inCircles(files)).toEqual([]);
});

describe('the rules themselves', () => {
  const breaches = (path, source) => Object.values(RULES).flatMap((rule) => rule(parse(path, source)));

  it('see the source', () => {
    expect(files.find(({ path }) => path === 'src/core/errors.ts').imports).toContain('./issue.ts');
  });

  it('find a circle of three features', () => {
    const uses = (from, to) => parse(`src/features/${from}/index.ts`, `import '../${to}/index.ts';`);
    const chain = [uses('d', 'a'), uses('a', 'b'), uses('b', 'c')];
    expect([inCircles(chain), inCircles([...chain, uses('c', 'a')])]).toEqual([[], ['a', 'b', 'c']]);
  });

  it.each([
    ...['core', 'services', 'engine', 'adapters', 'commands'].map((room) => [
      `src/${room}/a.ts`,
      "import type { A } from '../features/a/index.ts';",
    ]),
    ['src/features/a/operations/a.ts', "import '../../b/operations/b.ts';"],
    ['src/features/a/operations/a.ts', "import '../../b/model/b.ts';"],
    ['src/features/a/operations/a.ts', "import '../commands/a.ts';"],
    ['src/features/a/operations/a.ts', "import '../../../library/live.ts';"],
    ['src/features/a/model/a.ts', "import '../../b/index.ts';"],
    ['src/features/a/model/a.ts', 'const at = Date.now();'],
    ['src/features/a/hook/a.ts', "import '../../../engine/a.ts';"],
    ['src/features/a/hook/a.ts', "import '../../../adapters/filesystem/disk.ts';"],
    ['src/features/a/model/a.ts', "import '../../../adapters/filesystem/atomic-write.ts';"],
    ['src/core/a.ts', "import type { A } from '../services/a.ts';"],
    ['src/services/a.ts', "export * from '../engine/a.ts';"],
    ['src/engine/a.ts', "import {\n  a,\n  b,\n} from '../adapters/a.ts';"],
    ['src/adapters/a.ts', "const load = () => import('../engine/a.ts');"],
    ['src/commands/work/a.ts', "import '../../adapters/a.ts';"],
    ['src/commands/a.ts', "import '../testing/a.ts';"],
    ['src/new-room/a.ts', "import '../core/a.ts';"],
    ['src/core/a.ts', "import { join } from 'node:path';"],
    ['src/core/a.ts', "import fs from 'fs';"],
    ['src/core/a.ts', "import * as Effect from 'effect/Effect';"],
    ['src/core/a.ts', 'const at = Date.now();'],
    ['src/core/a.ts', 'const at = new Date();'],
    ['src/core/a.ts', 'const id = `a\u0024{Math.random()}`;'],
    ['src/core/a.ts', 'const quote = /"/; const id = process.pid; const b = "";'],
    ['src/engine/a.ts', 'const home = process.env.HOME;'],
    ['src/engine/a.ts', 'const { env } = process;'],
    ['src/commands/a.ts', 'console.log(1);'],
    ['src/engine/a.ts', "import { Effect } from 'effect';"],
    ['src/adapters/a.ts', "import { NodeStream } from '@effect/platform-node';"],
    ['src/engine/string-utils.ts', ''],
    ['src/engine/steps/a.ts', 'function* a() { yield* (yield* Ledger).append(stream, null, lines); }'],
    ['src/features/a/operations/a.ts', 'Effect.flatMap(Ledger, (ledger) => ledger.replace(stream, text));'],
    ['src/engine/steps/a.ts', 'function* a() { const { append } = yield* Ledger; }'],
    ['src/features/a/operations/a.ts', 'restoreStream(stream, text);'],
  ])('catch, in %s, %j', (path, source) => {
    expect(breaches(path, source)).toHaveLength(1);
  });

  it.each([
    ['src/core/a.ts', "import '../../migrations/a.ts';\nconst at = new Date(0);"],
    ['src/core/a.ts', "// Date.now()\nconst texts = ['process.exit(0)', `console.log(1)`, /Math.random/];"],
    ['src/cli/main.ts', "import '../adapters/a.ts';\nconst home = process.env.HOME;"],
    ['src/features/a/operations/a.ts', "import '../../b/index.ts';\nimport '../../../engine/a.ts';"],
    ['src/features/a/hook/a.ts', "import '../../b/model/b.ts';"],
    ['src/cli/demo/a.ts', "const script = `\nimport { a } from '../../../src/a.js';\n`;"],
  ])('allow, in %s, %j', (path, source) => {
    expect(breaches(path, source)).toEqual([]);
  });
});
