import * as fs from 'node:fs';
import * as Effect from 'effect/Effect';
import { beforeEach, describe, expect, it } from 'vitest';
import { locateProject } from '../../../src/adapters/git/repository.ts';
import { sandbox } from './sandbox.ts';

let box: ReturnType<typeof sandbox>;
beforeEach(() => {
  box = sandbox();
});

const locate = (cwd, more = {}) =>
  Effect.runPromise(Effect.merge(locateProject({ cwd, root: null, home: `${box.top}/home`, env: box.env, ...more })));

describe('locateProject', () => {
  it('gives every worktree one store and one private workspace, whatever GIT_DIR says', async () => {
    const repo = box.repository('my répo', 'mkdir src; touch src/a');
    box.sh(repo, 'git worktree add -q ../linked; ln -s "$PWD/src" ../link');
    const found = await locate(`${box.top}/link`, { env: { ...box.env, GIT_DIR: `${box.top}/elsewhere` } });
    expect(found).toMatchObject({ checkout: repo, directory: '', store: `${repo}/.git/assay` });
    expect(found.workspace.slice(box.top.length)).toMatch(/^\/home\/projects\/my-r-po-[0-9a-f]{12}$/);
    expect(fs.statSync(`${box.top}/home`).mode & 0o777).toBe(0o700);
    expect(await locate(`${box.top}/linked`)).toEqual({ ...found, checkout: `${box.top}/linked` });
  });

  it('takes the nearest marked folder, or the one that is named', async () => {
    const repo = box.repository('repo', 'mkdir -p a/b/.assay a/b/c a/d; touch a/WORKFLOW.md a/b/.assay/config.toml');
    expect((await locate(`${repo}/a/b/c`)).directory).toBe('a/b');
    expect((await locate(`${repo}/a/d`)).directory).toBe('a');
    expect((await locate(box.top, { root: `${repo}/a/d/` })).directory).toBe('a/d');
  });

  it('finds a project whose HEAD is unborn or damaged, and refuses a path with a line break', async () => {
    const damaged = box.repository('damaged', 'touch HEAD');
    box.sh(damaged, 'file=.git/objects/$(git rev-parse HEAD | sed "s|..|&/|"); rm -f $file; echo junk > $file');
    for (const repo of [box.repository('unborn'), damaged]) expect((await locate(repo)).checkout).toBe(repo);
    expect((await locate(box.repository('two\nlines', 'touch a'))).message).toMatch(/has a line break/);
  });

  it('says why a folder will not do', async () => {
    const repo = box.repository('repo');
    const said = async (...request) => {
      const { code, message, hint } = await locate(...request);
      return `${code}: ${message} ${hint}`;
    };
    expect(await said(box.top)).toMatch(/^invalid_input: .* is not in a git repository.*git init/);
    expect(await said(box.repository('bare', '', '--bare'))).toMatch(/^invalid_input: .* bare repository/);
    expect(await said(repo, { root: `${repo}/nope` })).toMatch(/^not_found: There is no folder .*nope/);
    expect(await said(repo, { home: `${repo}/new/home` })).toMatch(/^invalid_input: ASSAY_HOME .* inside the checkout/);
    expect(await said(repo, { env: { ...box.env, GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' } })).toMatch(
      /^git_failed: .*another user owns it.*safe\.directory .*repo`/,
    );
    expect(await said(repo, { env: { PATH: box.top } })).toMatch(/^git_failed: git was not found/);
    fs.writeFileSync(`${box.top}/git`, '#!/bin/sh\necho git version 2.9.5\n', { mode: 0o755 });
    expect(await said(repo, { env: { PATH: box.top } })).toMatch(/^git_failed: git 2\.9\.5 is too old.*2\.38/);
    expect([fs.existsSync(`${box.top}/home`), fs.existsSync(`${repo}/new`)]).toEqual([false, false]);
  });
});
