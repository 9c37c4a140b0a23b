// What the package's entries export, and what those exports reach, read from tsc's declarations.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = join(import.meta.dirname, '../..');

/** By the name of its report in api/. A type that several reach belongs to the first. */
export const ENTRIES = {
  core: 'src/library/core.ts',
  'assay-harness': 'src/index.ts',
  testing: 'src/testing/index.ts',
};

const DECLARED = /^(export )?(?:declare )?(?:abstract )?(const|function|class|interface|type|namespace|enum) (\w+)/;
const LINKED = /^(import|export) (type )?(?:\{(.*)\}|\*)(?: from ['"](.*)['"])?;/;
/** A name that is used, and is no key, parameter or member of something else. */
const USED = /(typeof |extends (?=\w+_base))?(?:import\(["']([^"']+)["']\)\.|(?<![\w.]))([A-Za-z_]\w*)\b(?!\??:)/g;
const LITERAL = /(?<!import\()(["'])(?!\))(?:(?!\1).)*\1/g;
const MEANINGS = { type: /class|interface|type|enum/, value: /const|function|class|namespace|enum/ };

const beside = (file, path) => join(dirname(file), path.replace(/\.ts$/, '.d.ts'));

/** Reads a `.d.ts` without comments, in which tsc begins each statement, and nothing else, with a word at the margin. */
function moduleAt(file) {
  const [declared, imported, exported] = [[], new Map(), new Map()];
  for (const statement of readFileSync(file, 'utf8').split(/\n(?=\w)/)) {
    const [, isExported, kind, name] = DECLARED.exec(statement) ?? [];
    if (name) declared.push({ name, kind, file, text: statement.replace(/^(export )?(declare )?/, '').trim() });
    if (isExported) exported.set(name, { file, name });

    const [, verb, allTypes, names, from] = LINKED.exec(statement) ?? [];
    if (!verb || (from && !from.startsWith('.'))) continue;
    const target = from ? beside(file, from) : file;
    if (names === undefined) for (const entry of moduleOf(target).exported) exported.set(...entry);
    for (const [, type, inner, outer = inner] of names?.matchAll(/(type )?(\w+)(?: as (\w+))?/g) ?? []) {
      const link = { file: target, name: inner, isExport: Boolean(from), typeOnly: Boolean(allTypes ?? type) };
      (verb === 'import' ? imported : exported).set(outer, link);
    }
  }
  return { declared, imported, exported };
}

const modules = new Map();
const moduleOf = (file) => modules.get(file) ?? modules.set(file, moduleAt(file)).get(file);

/** Gives each interface of a `declare module` to the module that it adds to. */
function augment(file) {
  const blocks = readFileSync(file, 'utf8').matchAll(/^declare module '(\..*)' \{\n((?: .*\n)*)\}/gm);
  for (const [, target, body] of blocks) {
    const text = body.replace(/^ {4}/gm, '').trim();
    const [, , kind, name] = DECLARED.exec(text);
    moduleOf(beside(file, target)).declared.push({ name, kind, file, text, isAddition: true });
  }
}

/** The declarations that a name stands for, as a type or as a value. */
function lookUp({ file, name, isExport }, meaning) {
  const { declared, imported, exported } = moduleOf(file);
  const elsewhere = (isExport ? exported : imported).get(name);
  if (elsewhere) return lookUp(elsewhere, meaning);
  return declared.filter((each) => each.name === name && MEANINGS[meaning].test(each.kind));
}

function usedBy({ file, text }) {
  return [...text.replace(LITERAL, '').matchAll(USED)].flatMap(([, isValue, from, name]) => {
    if (from && !from.startsWith('.')) return [];
    return lookUp(
      from ? { file: beside(file, from), name, isExport: true } : { file, name },
      isValue ? 'value' : 'type',
    );
  });
}

/** An entry's exported `values` and `types` by name, and every declaration that the values have `reached`. */
export function surfaceOf(entry) {
  const links = [...moduleOf(entry).exported];
  const named = (meaning, among) =>
    new Map(among.map(([name, link]) => [name, lookUp(link, meaning)]).filter(([, found]) => found.length));
  const values = named(
    'value',
    links.filter(([, { typeOnly }]) => !typeOnly),
  );
  const types = named('type', links);
  const reached = new Set([...values].flatMap(([name, found]) => [...found, ...(types.get(name) ?? [])]));
  for (const declaration of reached) for (const used of usedBy(declaration)) reached.add(used);
  return { values, types, reached: [...reached] };
}

/** By entry, the types that it is the first to reach and that no entry exports. */
export function missingTypes(surfaces) {
  const seen = new Set(Object.values(surfaces).flatMap(({ types }) => [...types.values()].flat()));
  const isMissing = (each) => MEANINGS.type.test(each.kind) && !each.isAddition && !seen.has(each) && seen.add(each);
  return Object.fromEntries(Object.entries(surfaces).map(([name, { reached }]) => [name, reached.filter(isMissing)]));
}

export const isExported = ({ file, name }) => moduleOf(file).exported.has(name);

/** Has tsc write the declarations into a folder, and gives the surface of each entry. */
export function readSurfaces(folder) {
  const args = ['--project', 'tsconfig.types.json', '--removeComments', '--outDir', folder];
  execFileSync('node_modules/.bin/tsc', args, { cwd: ROOT, stdio: 'inherit' });
  for (const path of readdirSync(folder, { recursive: true })) if (path.endsWith('.d.ts')) augment(join(folder, path));
  const entries = Object.entries(ENTRIES).map(([name, file]) => [name, surfaceOf(beside(`${folder}/.d`, file))]);
  return Object.fromEntries(entries);
}

/** What an entry exports, then every declaration that those reach. No path shows, so moving code is no drift. */
export function reportOn(entry, { values, types, reached }) {
  const names = [...new Map([...types, ...values])].map(([name, [{ name: inner }]]) =>
    [values.has(name) ? name : `type ${name}`, ...(name === inner ? [] : [`(declared as ${inner})`])].join(' '),
  );
  const texts = reached.map(({ name, text }) => `${name} ${text.replace(/import\(["']\.[^)]*\)\./g, '')}`);
  const heading = `The public API of the entry ${entry}. Refresh it with \`npm run api\`.`;
  const declarations = texts.sort().map((text) => text.replace(/^\w+ /, ''));
  return `${[heading, names.sort().join('\n'), ...declarations].join('\n\n')}\n`;
}
