// A reader follows a page in a scratch project, with the built program and a scripted agent.

import { execFile } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { answer, CONTRACT, FIX, PACKAGE, project } from '../e2e/project.ts';
import { parserOf } from './files.ts';
import { isRun, NOT_WALKED } from './not-run.ts';
import { blocksOf, linesOf } from './pages.ts';

const PLAN = { features: [{ name: 'Import CSV', command: 'npm test' }] };

/** Plays every role. `executor.sh`, beside it, is what the executor does. */
const AGENT = `case $ASSAY_ROLE in
executor) . "$(dirname "$0")/executor.sh" ;;
reviewer) printf '{"result": "PASS", "met": [%s]}' "$(echo "$ASSAY_OBLIGATIONS" | sed 's/[^,][^,]*/"&"/g')" >"$ASSAY_OUTPUT" ;;
planner) ${answer(PLAN)}
;;
adapter) ${answer({ brief: '# Allow tabs\n', contract: CONTRACT })}
;;
*) echo 'Look at check.sh.' ;;
esac`;

const profile = (name, agent, mode) =>
  `[agents.${name}]\ntransport = "cli"\ncommand = "sh"\nargs = [${JSON.stringify(agent)}]\npermission_mode = "${mode}"\n`;

/** `assay` is the build, and no agent that the machine happens to have can be reached. */
const PROGRAMS = {
  assay: `exec "${process.execPath}" "${PACKAGE}/dist/assay.cjs" "$@"`,
  codex: 'exit 127',
  claude: 'exit 127',
};

/** An npm project whose test fails until the scripted agent has had a pass. */
function npmProject(context, { files = {}, executor = FIX, config = '' }) {
  const repo = project(context);
  const beside = repo.at(repo.scratch);
  const agent = join(repo.scratch, 'agent.sh');
  beside.write({ 'agent.sh': AGENT, 'executor.sh': executor });
  repo.git('rm', '--quiet', 'WORKFLOW.md');
  repo.commit({
    'package.json': '{ "name": "app", "scripts": { "test": "sh check.sh" } }\n',
    'package-lock.json': '{ "name": "app", "lockfileVersion": 3, "packages": { "": { "name": "app" } } }\n',
    '.gitignore': '.env\nnode_modules\n',
    '.assay/config.toml': [
      profile('scripted', agent, 'workspace_write'),
      ...['codex', 'mine'].map((name) => profile(name, agent, 'read_only')),
      `[execution_policy.default]\nagent = "scripted"\n${config}`,
    ].join(''),
    ...files,
  });

  for (const folder of ['bin', 'node_modules']) fs.mkdirSync(join(repo.scratch, folder));
  for (const [name, line] of Object.entries(PROGRAMS)) {
    fs.writeFileSync(join(repo.scratch, 'bin', name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  }
  fs.symlinkSync(PACKAGE, join(repo.scratch, 'node_modules/assay-harness'));
  for (const name of ['effect', 'fast-check']) {
    fs.symlinkSync(join(PACKAGE, 'node_modules', name), join(repo.scratch, 'node_modules', name));
  }
  Object.assign(repo.env, {
    PATH: `${repo.scratch}/bin:${dirname(process.execPath)}:/usr/bin:/bin`,
    GIT_ALLOW_PROTOCOL: 'file',
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  });
  return { ...repo, beside };
}

/** Runs a line that must exit as said, and gives what it printed. */
const shell = ({ root, env }, line, exit) =>
  new Promise((resolve, reject) => {
    execFile('bash', ['-c', line], { cwd: root, env }, (error, stdout, stderr) => {
      const status = error ? error.code : 0;
      if (status === exit) resolve(stdout);
      else reject(new Error(`${line}\nexited with ${status}, not ${exit}:\n${stdout}${stderr}`));
    }).stdin.end();
  });

/** The blocks that a page's walk must use: all but the files, and shell blocks of which no line is run. */
export const blocksToWalk = (page) =>
  blocksOf(page).filter(
    (block) => !(page in NOT_WALKED) && (block.language === 'sh' ? linesOf(block).some(isRun) : !parserOf(block)),
  );

/** Calls `steps` with a function that opens a fresh project, and fails if they leave a block of the page unused. */
export async function walk(context, page, steps) {
  const unused = new Set(blocksToWalk(page).map(({ at }) => at));

  function take(words) {
    const found = blocksOf(page).filter(({ text }) => text.includes(words));
    if (found.length !== 1) throw new Error(`${found.length} blocks of ${page} say "${words}".`);
    unused.delete(found[0].at);
    return found[0];
  }

  await steps((options = {}) => {
    const repo = npmProject(context, options);
    const sh = (line, exit = 0) => shell(repo, line, exit);
    return {
      ...repo,
      sh,
      /** The text of the block that has these words. */
      shown: (words) => take(words).text,
      /**
       * Runs the block that has these words, and gives what it printed. `real` replaces the page's made-up names,
       * `before` holds what the reader does ahead of a line, by its start, and `given` precedes a JavaScript block.
       */
      async follow(words, { real = {}, before = {}, given = '' } = {}) {
        const block = take(words);
        const filled = (text) => Object.entries(real).reduce((it, [name, value]) => it.replaceAll(name, value), text);
        if (block.language === 'js') {
          repo.beside.write({ 'example.mjs': `${given}\n${filled(block.text)}` });
          return sh('node ../example.mjs');
        }
        let printed = '';
        for (const line of linesOf(block).filter(isRun)) {
          if (!/^(assay|git merge|node) /.test(line)) throw new Error(`${block.at}: list \`${line}\` in not-run.ts.`);
          await Object.entries(before).find(([start]) => line.startsWith(start))?.[1]();
          printed += await sh(filled(line));
        }
        return printed;
      },
    };
  });
  context.expect([...unused], 'Use these blocks in the walk, or list their lines in not-run.ts').toEqual([]);
}
