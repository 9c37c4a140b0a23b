// What the tarball must hold, and all that it may.
import { isBuiltin } from 'node:module';
import picomatch from 'picomatch';

/** What no field of the manifest names. */
const REQUIRED = [
  'LICENSE',
  'README.md',
  'CHANGELOG.md',
  'corpus/corpus.json',
  'dist/THIRD-PARTY-NOTICES.txt',
  'dist/assay.bundle.cjs',
  'dist/assay-hook.all.bundle.cjs',
  'dist/assay-hook.tools.bundle.cjs',
  'dist/page/page.css',
  'dist/page/page.js',
  'schemas/config.json',
];

const isAllowed = picomatch([
  'corpus/{apps,tasks}/**/*.{csv,json,md,patch,py,ts}',
  'dist/lib/chunks/*.js',
  'dist/types/{src,migrations}/**/*.d.ts',
  'schemas/**/*.json',
]);

/** Dependencies that no packed file imports. */
const UNIMPORTED = {
  sucrase: "The playground's TypeScript app is run with it.",
  '@octokit/graphql': 'Later versions ask for a later @octokit/request.',
  '@octokit/request': 'Later versions bring a package that demands Node 22.',
};

/** The hook's copy of the SQLite driver names it, but is handed its addon and so never loads it. */
const UNLOADED = 'bindings';

const targetsOf = (field) => (typeof field === 'string' ? [field] : Object.values(field).flatMap(targetsOf));

export const requiredFiles = ({ bin, exports }) => [
  ...REQUIRED,
  ...targetsOf([bin, exports]).flatMap((target) => (target.includes('*') ? [] : target.replace(/^\.\//, ''))),
];

export function fileFaults(manifest, packed) {
  const required = requiredFiles(manifest);
  return [
    ...required.filter((path) => !packed.includes(path)).map((path) => `${path} is missing.`),
    ...packed.filter((path) => !required.includes(path) && !isAllowed(path)).map((path) => `${path} is not allowed.`),
  ];
}

/** `imported` is what the packed code imports, as it spells it. */
export function dependencyFaults({ dependencies }, imported) {
  const loaded = imported.filter((path) => !isBuiltin(path) && path !== UNLOADED);
  const packages = loaded.map((path) => /^(@[^/]+\/)?[^/]+/.exec(path)[0]);
  const needed = new Set([...packages, ...Object.keys(UNIMPORTED)]);
  return [
    ...[...needed].flatMap((name) => (name in dependencies ? [] : `${name} is needed, but is no dependency.`)),
    ...Object.keys(dependencies).flatMap((name) => (needed.has(name) ? [] : `Nothing that is packed needs ${name}.`)),
  ];
}
