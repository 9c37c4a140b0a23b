// A project whose work takes two passes and changes a test. Its checks and its scripted agent are shell scripts.
import { contractFor, workflowFor } from '../work.mjs';
import { write } from '../world.mjs';

export const DRAFTS = 'drafts';
export const CHECK = 'test -f deps/ready && sh tests/answer.sh';

/** Each turn leaves a draft that no later turn makes again, and a child in a session of its own. */
const AGENT = `setsid sleep 600 >/dev/null 2>&1 &
if [ "$ASSAY_ROLE" = reviewer ]; then
  echo '{"result": "PASS", "summary": "REQ-1 calls for tests/answer.sh.", "met": ["REQ-1"]}' >"$ASSAY_OUTPUT"
  exit
fi
mkdir -p ${DRAFTS}
draft=$(mktemp ${DRAFTS}/XXXXXXXX)
echo "$draft" >"$draft"
echo "$draft" >>~/.scripted/drafts-written
sleep 0.1
rm -f src/obsolete.txt
echo 'grep -qx 42 src/answer.txt' >tests/answer.sh
if grep -qx 0 src/answer.txt; then echo 41; else echo 42; fi >src/next.txt
mv src/next.txt src/answer.txt
echo '{"status": "complete", "summary": "Done.",
  "test_changes": [{"path": "tests/answer.sh", "reason": "REQ-1 changes the answer."}]}' >"$ASSAY_OUTPUT"
`;

/** `handoff` is a setting of that section, and the agent runs `first` before all else. */
export async function makeProject(world, handoff, first = '') {
  write(world.scratch, {
    'agent.sh': `set -e\n${first}${AGENT}`,
    'Brief.md': '# Make the answer 42\n',
    'Contract.md': contractFor({ check: CHECK }),
  });
  write(world.root, {
    '.gitignore': 'deps/\n',
    '.assay/config.toml': world.config,
    'WORKFLOW.md': workflowFor({
      passes: 30,
      setup: 'mkdir -p deps && sleep 0.05 && touch deps/ready',
      more: `## Review\n- test_changes: reviewer\n\n## Handoff\n- ${handoff}\n`,
    }),
    'src/answer.txt': '0\n',
    'src/obsolete.txt': 'To be removed.\n',
    'tests/answer.sh': 'grep -qx 0 src/answer.txt\n',
  });
  await world.git('init', '-b', 'main');
  await world.git('add', '.');
  await world.git('commit', '-m', 'Start');
}

/** Somebody else commits on the base, and leaves the checkout on the branch where it was. */
export async function moveBase(world) {
  const branch = await world.git('branch', '--show-current');
  await world.git('switch', 'main');
  write(world.root, { 'src/other.txt': 'From somebody else.\n' });
  await world.git('add', 'src/other.txt');
  await world.git('commit', '-m', 'Move the base');
  await world.git('switch', branch);
}
