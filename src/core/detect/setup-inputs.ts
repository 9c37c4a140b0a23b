import { MAKEFILES } from './repository.ts';

const FILES = [
  ...['package.json', 'package-lock.json', 'npm-shrinkwrap.json', '.npmrc'],
  ...['pnpm-lock.yaml', 'pnpm-workspace.yaml', 'yarn.lock', '.yarnrc', '.yarnrc.yml'],
  ...['pyproject.toml', 'uv.lock', 'uv.toml', 'setup.py', 'setup.cfg', 'requirements*.txt', 'requirements/*.txt'],
  ...['poetry.lock', 'Pipfile', 'Pipfile.lock', '.python-version'],
  ...['Cargo.toml', 'Cargo.lock', 'go.mod', 'go.sum', 'go.work', 'go.work.sum'],
  ...MAKEFILES,
  ...['pom.xml', 'maven-wrapper.properties'],
  ...[
    '*.gradle',
    '*.gradle.kts',
    'gradle.properties',
    'gradle.lockfile',
    'gradle-wrapper.properties',
    '*.versions.toml',
  ],
];

/** Manifests and lockfiles, at any depth. When one changes, setup runs again. */
export const SETUP_INPUT_GLOBS: ReadonlyArray<string> = FILES.map((file) => `**/${file}`);
