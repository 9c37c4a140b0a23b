// What each hook event costs against starting Node. The world's environment is made up, so NODE_EXTRA_CA_CERTS, which
// slows Node's start and would flatter the ratio, is unset.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { median } from '../timing.mjs';
import { inWorld, PACKAGE, write } from '../world.mjs';

const SAMPLES = 41;
const HOOK = join(PACKAGE, 'dist/assay-hook.cjs');

const tool = (hook_event_name, tool_name, tool_input) => ({ hook_event_name, tool_name, tool_input });
const after = (...call) => ({ ...tool('PostToolUse', ...call), tool_response: { stdout: 'ok\n'.repeat(2000) } });

const EVENTS = {
  'Before `npm test`': tool('PreToolUse', 'Bash', { command: 'npm test 2>&1 | tail -20' }),
  'Before a denied command': tool('PreToolUse', 'Bash', { command: 'git reset --hard' }),
  'Before an edit': tool('PreToolUse', 'Edit', { file_path: 'src/add.js' }),
  'After `npm test`': after('Bash', { command: 'npm test' }),
  'After an edit': after('Edit', { file_path: 'src/add.js' }),
  'A prompt, among 10,000 memories': { hook_event_name: 'UserPromptSubmit', prompt: 'Add a database migration' },
};

const MEMORIES = [
  'Run each database migration on a copy first',
  ...Array.from({ length: 9999 }, (_, at) => `Service s${at} reads its settings from bucket b${at % 500}`),
];

function timed({ root, env }, args, input) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: root, env, input, encoding: 'utf8' });
  if (status !== 0 || stderr) throw new Error(`${args.join(' ')} ended with ${status}: ${stderr}`);
  return performance.now() - start;
}

await inWorld(async (world) => {
  write(world.root, { 'WORKFLOW.md': '## Protected Paths\n- `.github/**`\n', 'src/add.js': '' });
  await world.git('init', '-b', 'main');
  await world.git('add', '.');
  await world.git('commit', '-m', 'Begin');
  await world.assay('work', 'create', 'add', '--title', 'Add', '--check', 'true');
  const { exit, issues } = await world.assay('work', 'checkout', 'add');
  if (exit !== 0) throw new Error(JSON.stringify(issues));

  write(world.scratch, { 'memories.jsonl': MEMORIES.map((text) => JSON.stringify({ text })).join('\n') });
  await world.assay('memory', 'import', join(world.scratch, 'memories.jsonl'));

  console.log('| Event | Median | Against `node -e 0` |\n| --- | --- | --- |');
  for (const [name, event] of Object.entries(EVENTS)) {
    const [own, bare] = [[], []];
    // Interleaved, so that a change in the machine's load meets both alike.
    for (let round = 0; round < SAMPLES; round++) {
      own.push(timed(world, [HOOK], JSON.stringify({ session_id: name, prompt_id: `p${round}`, ...event })));
      bare.push(timed(world, ['-e', '0']));
    }
    console.log(`| ${name} | ${median(own).toFixed(0)} ms | ${(median(own) / median(bare)).toFixed(2)}× |`);
  }
});
