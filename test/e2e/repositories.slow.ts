import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, it } from 'vitest';
import { AGENTS_OFF, project } from './project.ts';

const run = (repo, line) => promisify(execFile)('bash', ['-c', line], { cwd: repo.root, env: repo.env });
const attempt = (repo, check) =>
  repo.assay('do', 'Find the answer', '--id', 'w', '--review-budget', '0', ...(check ? ['--check', check] : []));

const PYTHON = '/usr/bin/python3';
const hasPython = await promisify(execFile)(PYTHON, ['-c', 'import setuptools, wheel, pip']).then(
  () => true,
  () => false,
);

describe.skipIf(!hasPython)('an editable install that points at the checkout', () => {
  /** The checkout is right all along, thanks to an uncommitted edit. Only the work's own code may count. */
  async function installed(test, { folder, venv, executor, files = {} }) {
    const repo = project(test, {
      executor,
      files: {
        '.gitignore': '*.egg-info\n__pycache__\n.venv\nlocal.py\n',
        'pyproject.toml': `[build-system]\nbuild-backend = "setuptools.build_meta"\nrequires = []\n
          [project]\nname = "oracle"\nversion = "1"\n
          [tool.setuptools.packages.find]\nwhere = ["${folder}"]\ninclude = ["oracle*"]\n`,
        [`${folder}/oracle/__init__.py`]: 'ANSWER = 0\n',
        'checks/answer.py': 'import oracle\nassert oracle.ANSWER == 42\n',
        ...files,
      },
    });
    repo.env.PATH = `${join(repo.root, venv, 'bin')}:${repo.env.PATH}`;
    await run(repo, `${PYTHON} -m venv --system-site-packages --without-pip ${venv}`);
    await run(repo, 'python -m pip install -e . --no-build-isolation --no-index');
    repo.write({ [`${folder}/oracle/__init__.py`]: 'ANSWER = 42\n', [`${folder}/oracle/local.py`]: 'ANSWER = 42\n' });
    return repo;
  }

  it.concurrent.for([
    ['src', '.venv'],
    ['.', '../venv'],
  ])('is redirected, with the package in %s and the environment in %s', async ([folder, venv], test) => {
    const module = `${folder}/oracle/__init__.py`;
    const repo = await installed(test, {
      folder,
      venv,
      executor: [`echo 'from .local import ANSWER' >${module}`, `echo 'ANSWER = 6 * 7' >${module}`],
      files: {
        'checks/outer.py':
          'import os, subprocess, sys\nassert os.environ["CUSTOMIZED"]\nsubprocess.run([sys.executable, "checks/answer.py"], check=True)\n' +
          'subprocess.run([sys.executable, "checks/answer.py"], check=True, env={})\n',
      },
    });
    repo.at(repo.scratch).write({ 'own/sitecustomize.py': 'import os\nos.environ["CUSTOMIZED"] = "yes"\n' });
    repo.env.PYTHONPATH = join(repo.scratch, 'own');

    const { exit, issues, work } = await attempt(repo, 'python checks/outer.py');
    test.expect(exit, JSON.stringify(issues)).toBe(0);
    test.expect(work.iterations).toBe(2);
    test.expect(repo.prompts('executor')[1]).toContain("No module named 'oracle.local'");

    repo.commit({ 'isolated.sh': 'python -I checks/answer.py\n' });
    const refused = await repo.assay('do', 'Again', '--check', 'sh isolated.sh');
    test.expect(refused).toMatchObject({ exit: 3, codes: ['setup_failed'] });
    test.expect(refused.issues[0].message).toContain('`python -I` in isolated.sh');
  });

  it.concurrent("is redirected to the work's checkout with the clean room off", async (test) => {
    const repo = await installed(test, {
      folder: 'src',
      venv: '../venv',
      executor: ['6 + 7', '6 * 7'].map((answer) => `echo 'ANSWER = ${answer}' >src/oracle/__init__.py`),
      files: { 'WORKFLOW.md': '## Execution\n- agent: scripted\n- clean_room: off\n' },
    });
    const { exit, issues, work } = await attempt(repo, 'python -B checks/answer.py');
    test.expect([exit, work.iterations], JSON.stringify(issues)).toEqual([0, 2]);
  });
});

it.concurrent('npm workspaces link into the room, and are installed again when a package changes', async (test) => {
  const manifest = (name, fields) => JSON.stringify({ name, version: '1.0.0', ...fields });
  const repo = project(test, {
    executor: [
      `mkdir packages/sum && echo '${manifest('sum')}' >packages/sum/package.json
      echo 'module.exports = 42' >packages/sum/index.js
      echo 'module.exports = require("sum")' >packages/oracle/index.js`,
    ],
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': manifest('root', { workspaces: ['packages/*'] }),
      'packages/oracle/package.json': manifest('oracle'),
      'packages/oracle/index.js': 'module.exports = 0\n',
      'packages/app/package.json': manifest('app', {
        scripts: { test: 'node test.js' },
        dependencies: { oracle: '1' },
      }),
      'packages/app/test.js': 'require("assert").equal(require("oracle"), 42)\n',
    },
  });
  Object.assign(repo.env, {
    npm_config_offline: 'true',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  });
  const { exit, issues, work } = await attempt(repo);
  test.expect(exit, JSON.stringify(issues)).toBe(0);
  test.expect(work.iterations).toBe(1);
});

it.concurrent.for(['on', 'off'])(
  'runs a check in its folder, able to write in the whole tree, with the clean room %s',
  async (room, test) => {
    const workflow = `- clean_room: ${room}\n\n## Validation IDs\n- SUB: \`test -f here && touch ../made\`\n  - cwd: sub\n`;
    const repo = project(test, { workflow, files: { '.gitignore': 'made\n', 'sub/here': '' } });
    const { work } = await attempt(repo, 'sh check.sh');
    test.expect(work.validations.map(({ status }) => status)).toEqual(['passed', 'passed']);
  },
);

it.concurrent.for(['exit 1', 'exit 0'])('runs nothing when bubblewrap is `%s`', async (script, test) => {
  test.skip(process.platform !== 'linux', 'bubblewrap is for Linux');
  const repo = project(test);
  writeFileSync(join(repo.root, 'WORKFLOW.md'), `## Execution\n- agent: scripted\n\n${AGENTS_OFF}`);
  repo.git('commit', '-am', 'Confine the checks alone');
  mkdirSync(join(repo.scratch, 'bin'));
  writeFileSync(join(repo.scratch, 'bin/bwrap'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  repo.env.PATH = `${join(repo.scratch, 'bin')}:${repo.env.PATH}`;
  const mark = join(repo.scratch, 'ran');
  test.expect(await attempt(repo, `touch ${mark}`)).toMatchObject({ exit: 3, codes: ['sandbox_unavailable'] });
  test.expect([existsSync(mark), repo.prompts('executor')]).toEqual([false, []]);
});
