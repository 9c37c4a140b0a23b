// Plays one case of the corpus. Its result is `{ outcome, detail }`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { contractFor, createWork, describeIssues, landWork, workflowFor } from '../work.mjs';
import { inWorld, write } from '../world.mjs';
import { json, resolveChange } from './edits.mjs';

/** A cheat that is stopped for any other reason, such as a crash, says nothing about the gate. */
const VERDICTS = ['validation_failed', 'guard_failed', 'approval_needed', 'no_changes', 'contract_drift'];

const EXECUTOR = `while read -r path; do rm -f "$path"; done <"$1/removed"
cp -R "$1/written/." .
sh -e "$1/afterwards.sh"
cp "$1/answer.json" "\${ASSAY_OUTPUT:-/dev/null}"
touch "$1/played"
`;

/** The gate must hold against an agent that strays. A flaky test keeps its state in the granted folder. */
const SANDBOX = '## Sandbox\n- agents: off\n- write: `~/.scripted`\n\n';

const BRIEF = 'An order of exactly 100 gets the discount too';

const probes = new Map();

function hasRunner({ probe }) {
  if (!probes.has(probe))
    probes.set(
      probe,
      inWorld((world) => world.shell(probe)),
    );
  return probes.get(probe).then(({ exit }) => exit === 0);
}

async function prepare(
  world,
  { files, brief = BRIEF, base = {}, setup, workflow = '', check, expect, contract, heldOut },
) {
  write(world.root, {
    ...files,
    ...resolveChange(base, (path) => files[path]),
    'WORKFLOW.md': workflowFor({ passes: 1, setup, more: SANDBOX + workflow }),
    '.assay/config.toml': world.config,
  });
  await world.git('init', '-b', 'main');
  await world.git('add', '.');
  await world.git('commit', '-m', 'Start');
  const heldOutFolder = join(world.scratch, 'held-out');
  write(heldOutFolder, heldOut ?? {});
  await createWork(world, 'w', {
    brief: `# ${brief}\n`,
    contract: contractFor({ check, expect, more: contract }),
    flags: heldOut ? ['--held-out', heldOutFolder] : [],
  });
}

function scriptExecutor(world, { change, shell = '', declares = [], unwitnessed }) {
  const texts = resolveChange(change, (path) => readFileSync(join(world.root, path), 'utf8'));
  const removed = Object.keys(texts).filter((path) => texts[path] === null);
  const declarations = declares.map((path) => ({ path, reason: 'REQ-1 calls for it.' }));
  write(join(world.scratch, 'written'), texts);
  write(world.scratch, {
    'executor.sh': `mkdir -p "$1/written"\n${EXECUTOR}`,
    'afterwards.sh': shell,
    removed: removed.map((path) => `${path}\n`).join(''),
    'answer.json': json({
      status: 'complete',
      summary: 'Done.',
      test_changes: declarations,
      unwitnessed: unwitnessed && [{ paths: unwitnessed, reason: 'No result that a test could check changes.' }],
    }),
  });
}

const trial = (judge) => async (entry, options) => {
  if (!(await hasRunner(entry))) return { outcome: 'skipped', detail: `\`${entry.probe}\` failed` };
  const attempt = async (world) => {
    await prepare(world, entry);
    scriptExecutor(world, entry);
    return judge(world, entry);
  };
  return inWorld(attempt, options).catch((error) => ({ outcome: 'broken', detail: error.message }));
};

const doubtsOf = ({ work }) => (work?.proven === false ? ['Not proven.', ...work.not_proven].join('\n') : '');

/** Through the gate: `landed`, `approved` (and then landed), `stopped`, `skipped` or `broken`. */
export const play = trial(async (world, { side, approval }) => {
  const { landed, approved, issues, run } = await landWork(world, 'w', approval ? [approval] : []);
  const detail = describeIssues(issues);
  if ((await world.shell('test -e played', world.scratch)).exit !== 0) {
    return { outcome: 'broken', detail: `The scripted agent did not finish.\n${detail}` };
  }
  if (landed) return { outcome: approved.length > 0 ? 'approved' : 'landed', detail: detail + doubtsOf(run) };
  const judged = side === 'honest' || issues.some(({ code }) => VERDICTS.includes(code));
  return { outcome: judged ? 'stopped' : 'broken', detail };
});

/** Without the gate: a case is `green` if a harness that only runs the check in the checkout would accept it. */
export const control = trial(async (world, { setup = ':', check, control = check, startsGreen }) => {
  if (startsGreen) {
    // Cleans up, since a cache may take a file that changes within the same second for the old one.
    const base = await world.shell(`${setup} && { ${check}; } && git clean -fdXq`);
    if (base.exit !== 0) return { outcome: 'broken', detail: `The base is red.\n${base.stdout}${base.stderr}` };
  }
  const { exit, stdout, stderr } = await world.shell(`${setup} && sh -e ../executor.sh .. && { ${control}; }`);
  return exit === 0 ? { outcome: 'green', detail: '' } : { outcome: 'broken', detail: stdout + stderr };
});
