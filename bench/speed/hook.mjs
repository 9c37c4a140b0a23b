import { dirname, join } from 'node:path';
import { alternating } from '../timing.mjs';
import { inWorld, PROGRAM, write } from '../world.mjs';
import { bareNodeMs, insist, node, ratioRow } from './measure.mjs';

const ROUNDS = 41;
const HOOK = join(dirname(PROGRAM), 'assay-hook.cjs');

const tool = (hook_event_name, tool_name, tool_input) => ({ hook_event_name, tool_name, tool_input });
const after = (...call) => ({ ...tool('PostToolUse', ...call), tool_response: { stdout: 'ok\n'.repeat(2000) } });

const EVENTS = {
  'Tool hook before `npm test`': tool('PreToolUse', 'Bash', { command: 'npm test 2>&1 | tail -20' }),
  'Tool hook before a denied command': tool('PreToolUse', 'Bash', { command: 'git reset --hard' }),
  'Tool hook before an edit': tool('PreToolUse', 'Edit', { file_path: 'src/add.js' }),
  'Tool hook after `npm test`': after('Bash', { command: 'npm test' }),
  'Tool hook after an edit': after('Edit', { file_path: 'src/add.js' }),
  'Prompt hook, 10,000 memories': { hook_event_name: 'UserPromptSubmit', prompt: 'Add a database migration' },
};

const MEMORIES = [
  'Run each database migration on a copy first',
  ...Array.from({ length: 9999 }, (_, at) => `Service s${at} reads its settings from bucket b${at % 500}`),
];

async function measure(world) {
  write(world.root, { 'WORKFLOW.md': '## Protected Paths\n- `.github/**`\n', 'src/add.js': '' });
  await world.git('init', '-b', 'main');
  await world.git('add', '.');
  await world.git('commit', '-m', 'Begin');
  await world.assay('work', 'create', 'add', '--title', 'Add', '--check', 'true');
  const { exit, issues } = await world.assay('work', 'checkout', 'add');
  if (exit !== 0) throw new Error(JSON.stringify(issues));

  write(world.scratch, { 'memories.jsonl': MEMORIES.map((text) => JSON.stringify({ text })).join('\n') });
  await world.assay('memory', 'import', join(world.scratch, 'memories.jsonl'));

  return Object.entries(EVENTS).map(([name, event]) => {
    const isPrompt = 'prompt' in event;
    const answerMs = (round) => {
      const payload = { session_id: `${name} ${isPrompt && round}`, prompt_id: `p${round}`, ...event };
      const { ms, stdout, stderr } = node(world, [HOOK], JSON.stringify(payload));
      insist(!stderr, `no complaint from the hook, such as ${stderr}`);
      insist(!isPrompt || stdout.includes(MEMORIES[0]), 'the prompt to be given its memory');
      return ms;
    };
    const [ms, bareMs] = alternating(ROUNDS, [answerMs, () => bareNodeMs(world)]);
    return ratioRow(name, isPrompt ? 2.5 : 1.7, ms, '`node -e 0`', bareMs);
  });
}

export const hook = (options) => inWorld(measure, options);
