import { shellWord } from '../shell/quote.ts';
import { foldersOf, joinPath, parentOf } from '../tree.ts';
import type { Detected, Ecosystem, TrackedFiles } from './repository.ts';

/** A tool that would fetch what it needs as it goes. Checks have no network, so Setup has it fetch beforehand. */
interface BuildTool {
  readonly manifests: ReadonlyArray<string>;
  /** Matches a script that runs it. */
  readonly named: RegExp;
  /** `has` says whether a file beside the manifest is tracked. `also` is such a file that changed the commands. */
  readonly commands: (has: (file: string) => boolean) => {
    readonly test: string;
    readonly fetch: string;
    readonly also?: string;
  };
}

export const CARGO: BuildTool = {
  manifests: ['Cargo.toml'],
  named: /\bcargo\b/,
  commands: (has) =>
    has('Cargo.lock')
      ? { test: 'cargo test --locked', fetch: 'cargo fetch --locked', also: 'Cargo.lock' }
      : { test: 'cargo test', fetch: 'cargo fetch' },
};

export const GO: BuildTool = {
  manifests: ['go.mod'],
  named: /(?<![.\w-])go\b/,
  // With vendored modules, all that is left to fetch is the toolchain that `go.mod` may ask for.
  commands: (has) => ({ test: 'go test ./...', fetch: has('vendor/modules.txt') ? 'go version' : 'go mod download' }),
};

// Maven and Gradle fetch a test runner only once they have compiled tests for it, so Setup runs a selection that holds
// no test. It must not fail on code that does not compile: that is for the check to report, and for the agent to fix.
const NO_MAVEN_TEST = "--fail-never -Dtest='*#none' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false";
const NO_GRADLE_TEST = '--continue --tests NoSuchTest || true';

const wrapped =
  (program: string, wrapper: string, test: string, none: string): BuildTool['commands'] =>
  (has) => {
    const line = `${has(wrapper) ? `./${wrapper}` : program} ${test}`;
    return { test: line, fetch: `${line} ${none}`, also: has(wrapper) ? wrapper : undefined };
  };

export const MAVEN: BuildTool = {
  manifests: ['pom.xml'],
  named: /\bmvnw?\b/,
  commands: wrapped('mvn', 'mvnw', '-B test', NO_MAVEN_TEST),
};

export const GRADLE: BuildTool = {
  manifests: ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'],
  named: /\bgradlew?\b/,
  commands: wrapped('gradle', 'gradlew', 'test', NO_GRADLE_TEST),
};

export const builtWith =
  ({ manifests, commands }: BuildTool): Ecosystem =>
  ({ first }) => {
    const manifest = first(...manifests);
    if (!manifest) return {};
    const { test, also } = commands((file) => first(file) !== undefined);
    return {
      test: { command: test, because: also ? `${manifest} and ${also} are tracked` : `${manifest} is tracked` },
    };
  };

const SAMPLES = /(?:^|\/)(?:vendor|third[-_]party|testdata|tests?|_*fixtures?_*|examples?|templates?|node_modules)\//;

/** What fetches for the tools that a script runs: at the root, or else in each outermost folder with a manifest. */
export const fetchesFor = ({ paths, first }: TrackedFiles, script: string): ReadonlyArray<Detected> =>
  [CARGO, GO, MAVEN, GRADLE].flatMap(({ manifests, named, commands }) => {
    if (!named.test(script.replace(/^\s*#.*/gm, ''))) return [];
    const files = paths.filter((path) => manifests.includes(path.replace(/.*\//, '')) && !SAMPLES.test(path));
    const byFolder = new Map(files.map((file) => [parentOf(file), file]));
    return [...byFolder]
      .filter(([folder]) => !folder || !['', ...foldersOf(folder)].some((outer) => byFolder.has(outer)))
      .map(([folder, manifest]) => {
        const { fetch } = commands((file) => first(joinPath(folder, file)) !== undefined);
        const command = fetch.includes('||') ? `(${fetch})` : fetch;
        return {
          command: folder ? `(cd ${shellWord(`./${folder}`)} && ${command})` : command,
          because: `${manifest} is tracked`,
        };
      });
  });
