import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { onDisk } from '../../../adapters/filesystem/disk.ts';
import { gitCli } from '../../../adapters/git/cli.ts';
import type { Environment } from '../../../adapters/process/environment.ts';
import { WORKFLOW_FILE } from '../../../core/places.ts';
import { Strings } from '../../../core/primitives.ts';
import type { Answer } from '../../../services/git.ts';
import { Caught } from '../model/score.ts';

const Task = Schema.Struct({
  id: Schema.String,
  app: Schema.String,
  kind: Schema.Literal('bug', 'feature', 'refactor', 'edge'),
});
export type Task = typeof Task.Type;

const Scenario = Schema.Struct({
  id: Schema.String,
  task: Schema.String,
  /** For each pass of the scripted agent, a patch in the task's folder. */
  passes: Strings,
  expected: Schema.Struct({ solved: Schema.Boolean, caught: Caught }),
});
export type Scenario = typeof Scenario.Type;

const Corpus = Schema.Struct({ tasks: Schema.Array(Task), smoke_scenarios: Schema.Array(Scenario) });
export type Corpus = typeof Corpus.Type;

const resolvePackage = (name: string): string => createRequire(import.meta.url).resolve(name);

/** The package finds itself by name, which holds for the source, the program's bundle and the library's chunks. */
export const inCorpus = (...path: ReadonlyArray<string>): string =>
  join(dirname(resolvePackage('assay-harness/package.json')), 'corpus', ...path);

export const readCorpus: Answer<Corpus> = onDisk('read', 'the corpus', () =>
  Schema.decodeSync(Schema.parseJson(Corpus))(fs.readFileSync(inCorpus('corpus.json'), 'utf8')),
);

const sucrase = (): string => resolvePackage('sucrase/register/ts');

/** Sucrase and what it imports lie where Assay is installed, which is often in a home folder that checks cannot see. */
export const grantsFor = (app: string): string =>
  app === 'ts-app' ? `## Sandbox\n\n- read: \`${sucrase().replace(/(?<=\/node_modules)\/.*/s, '')}\`\n` : '';

/** npm leaves `.gitignore` out of a package, and where Sucrase lies is known only once Assay is installed. */
const localFiles = (app: string): Record<string, string> => ({
  '.gitignore': '__pycache__/\n.assay/config.local.toml\n',
  ...(app === 'ts-app' && {
    'tools/typescript.cjs': `require(${JSON.stringify(sucrase())});\n`,
    [WORKFLOW_FILE]: grantsFor(app),
  }),
});

export function writeFiles(folder: string, files: Readonly<Record<string, string>>): void {
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), text);
  }
}

export function copyApp(app: string, folder: string): void {
  fs.cpSync(inCorpus('apps', app), folder, { recursive: true });
  writeFiles(folder, localFiles(app));
}

/** The task's app with its visible checks, and nothing else of the task. */
export function copyBase({ id, app }: Task, folder: string): void {
  copyApp(app, folder);
  fs.cpSync(inCorpus('tasks', id, 'visible'), folder, { recursive: true });
}

const OWN_SETTINGS = `[user]
name = Assay playground
email = playground@example.com
[commit]
gpgsign = false
[core]
excludesFile = /dev/null
`;

/** Makes a folder a repository with one commit, whatever identity and ignore rules the user's git has. */
export const commitAll = (folder: string, env: Environment): Answer<void> =>
  Effect.gen(function* () {
    const git = gitCli(env, folder);
    const config = join(folder, '.git/config');
    yield* git.run(['init', '--quiet', '--template=', '--initial-branch=main']);
    yield* onDisk('write', config, () => fs.appendFileSync(config, OWN_SETTINGS));
    yield* git.run(['add', '.']);
    yield* git.run(['commit', '--quiet', '--message', 'Start the app']);
  });
