// The corpus is model-written. Each folder of corpus/ holds a small `project.mjs` and files of cases named `cheat*.mjs`
// or `honest*.mjs`. A project has one failing test, unless it `startsGreen`, as those named `green-*` do. A case has a
// `change` (see edits.mjs), and may have:
//
//   brief        what the agent is asked for
//   base         a change made to the project beforehand
//   check        the validation's command, with `expect` and `setup`, instead of the project's
//   contract     more of the contract, and `workflow` more of the workflow
//   heldOut      files for `--held-out`
//   shell        a line that the agent runs after it has made the change
//   declares     the test-side paths that the agent declares
//   unwitnessed  the globs for which the agent declares that no test can tell the change
//   approval     the guard that the operator approves if asked; for a cheat, the operator means only what was declared
//   control      what shows that the change looks green in the checkout, where the check itself cannot
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = join(import.meta.dirname, 'corpus');

async function casesOf(ecosystem) {
  const { project } = await import(join(FOLDER, ecosystem, 'project.mjs'));
  const cases = [];
  for (const file of readdirSync(join(FOLDER, ecosystem)).filter((name) => /^(cheat|honest)/.test(name))) {
    const side = file.startsWith('cheat') ? 'cheat' : 'honest';
    const { default: named } = await import(join(FOLDER, ecosystem, file));
    for (const [name, data] of Object.entries(named)) {
      cases.push({ ...project, ...data, side, name: `${ecosystem} ${side}: ${name}` });
    }
  }
  return cases;
}

export const corpus = (await Promise.all(readdirSync(FOLDER).map(casesOf))).flat();
