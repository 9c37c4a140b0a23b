import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { onTestFinished } from 'vitest';
import { filesLayer } from '../../../src/adapters/filesystem/files.ts';
import { gitLayer } from '../../../src/adapters/git/index.ts';
import { Project } from '../../../src/services/project.ts';
import { gitBench } from '../../../src/testing/conformance/git.ts';

const CONFIG = `[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
`;

/** A scratch folder with a home of its own, which is deleted when the test ends. `git` is a program to use. */
export function sandbox(git) {
  const top = fs.realpathSync(fs.mkdtempSync(`${tmpdir()}/assay-git-`));
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  fs.writeFileSync(`${top}/.gitconfig`, CONFIG);
  const env = {
    PATH: git ? `${dirname(git)}:${process.env.PATH}` : process.env.PATH,
    HOME: top,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const sh = (cwd, script) =>
    execFileSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();

  /** Makes a repository, runs the script in it and commits what it wrote. */
  const repository = (name, script = '', options = '') => {
    const path = `${top}/${name}`;
    fs.mkdirSync(path);
    sh(path, `git init -q --template= ${options}\n${script && `${script}\ngit add -A; git commit -qm Start`}`);
    return path;
  };

  const layerAt = (checkout, more = {}, store = `${checkout}/.git/assay`) =>
    Layer.provideMerge(
      Layer.merge(gitLayer({ ...env, ...more }), filesLayer),
      Layer.succeed(Project, { checkout, directory: '', store, workspace: `${dirname(checkout)}/workspace` }),
    );

  const open = (...where) => Effect.runSync(Effect.provide(gitBench, layerAt(...where)));
  return { top, env, sh, repository, layerAt, open };
}
