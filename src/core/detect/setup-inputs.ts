import { MAKEFILES } from './repository.ts';

const NODE = [
  ...['package.json', 'package.{json5,yaml}', 'package-lock.json', 'npm-shrinkwrap.json', '.npmrc', '*.prisma'],
  ...['pnpm-lock.yaml', 'pnpm-workspace.yaml', '.pnpmfile.*', 'yarn.lock', '.yarnrc', '.yarnrc.yml', '.yarn/**'],
  ...['bun.lock', 'bun.lockb', 'bunfig.toml', 'deno.{json,jsonc,lock}', 'import_map.json'],
];
const PYTHON = [
  ...['pyproject.toml', 'setup.py', 'setup.cfg', 'uv.{lock,toml}', 'poetry.{lock,toml}', 'pdm.{lock,toml}'],
  ...['*{requirements,constraints}*.{txt,in,lock}', 'requirements/**', 'pylock*.toml', 'pip.conf'],
  ...['Pipfile', 'Pipfile.lock', 'environment*.{yml,yaml}', 'conda-lock.yml', '.condarc', 'pixi.{toml,lock}'],
];
const JVM = [
  ...['pom.xml', '.mvn/**', '*.gradle', '*.gradle.kts', 'gradle.properties', '*.lockfile', 'gradle/**'],
  ...['*.versions.toml', '*.sbt', 'project/build.properties', 'deps.edn', 'project.clj'],
];
const OTHERS = [
  ...['Cargo.{toml,lock}', '.cargo/config*', 'rust-toolchain*', 'go.{mod,sum,work,work.sum}'],
  ...['Gemfile*', 'gems.{rb,locked}', '*.gemfile*', '*.gemspec', '.bundle/config', 'lib/**/version.rb'],
  ...['composer.{json,lock}', 'symfony.lock', 'mix.{exs,lock}', 'rebar.{config,lock}', 'gleam.toml', 'manifest.toml'],
  ...['*.{cs,fs,vb}proj', '*.{sln,slnx,props,targets}', 'packages.{config,lock.json}', '{nuget,NuGet}.{config,Config}'],
  ...['global.json', 'dotnet-tools.json', 'paket.{dependencies,lock}', 'pubspec*.{yaml,lock}'],
  ...['Package.{swift,resolved}', 'Podfile*', '*.cabal', 'cabal.project*', 'stack.yaml*', '{Project,Manifest}.toml'],
  ...['conanfile.*', 'conan.lock', 'vcpkg*.json', 'renv.lock', 'cpanfile*', 'flake.{nix,lock}', 'Brewfile*'],
];
const TOOLS = [
  '.tool-versions',
  '{.,}mise*.{toml,lock}',
  '.nvmrc',
  '.{node,python,ruby,java,go,bun}-version',
  '.sdkmanrc',
];
const VENDORED = ['patches/**', '*.patch', '*.{tgz,whl,gem}'];

/** Manifests, lockfiles, patches and the settings of installers, at any depth. When one changes, Setup runs again. */
export const SETUP_INPUT_GLOBS: ReadonlyArray<string> = [NODE, PYTHON, JVM, OTHERS, TOOLS, VENDORED, MAKEFILES]
  .flat()
  .map((file) => `**/${file}`);
