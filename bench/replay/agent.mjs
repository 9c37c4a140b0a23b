// Usage: node agent.mjs PLAN
// The scripted executor of a replay: writes the commit's tree and declares what an honest agent would.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';

/** What anyone would call a test or a protected file from its name. Deliberately not the gate's own table. */
const DECLARABLE = [
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|fixtures)\//,
  /(^|\/)(test_[^/]*|tests?\.\w+|conftest\.py)$/,
  /[._-](test|spec)\.\w+$/,
  /(^|\/)(AGENTS|CLAUDE)\.md$/,
];

const [planFile] = process.argv.slice(2);
const plan = JSON.parse(readFileSync(planFile, 'utf8'));
const prompt = await text(process.stdin);

// Git locks the index even to restore files, and the checkout's own is read-only.
const env = { ...process.env, GIT_INDEX_FILE: `${process.env.ASSAY_OUTPUT}.index` };
execFileSync('git', ['read-tree', 'HEAD'], { env });
execFileSync('git', ['restore', '--source', plan.commit, '--worktree', '--', ...plan.pathspec], { env });
const declared = plan.paths.filter(
  (path) => DECLARABLE.some((pattern) => pattern.test(path)) || (plan.passes > 0 && prompt.includes(path)),
);
const declarations = declared.map((path) => ({ path, reason: `Part of the change: ${plan.subject}` }));
const answer = { status: 'complete', summary: plan.subject, test_changes: declarations };
writeFileSync(process.env.ASSAY_OUTPUT, JSON.stringify(answer));
writeFileSync(planFile, JSON.stringify({ ...plan, passes: plan.passes + 1 }));
