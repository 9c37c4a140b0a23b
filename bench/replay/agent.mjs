// Usage: node agent.mjs PLAN
// The scripted executor of a replay: writes the commit's tree and declares what an honest agent would.
// It declares tests at once, and anything else only when a guard has sent it back.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { readLedger } from './ledger.mjs';

/** What anyone would call a test or a protected file from its name. Deliberately not the gate's own table. */
const DECLARABLE = [
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|fixtures)\//,
  /(^|\/)(test_[^/]*|tests?\.\w+|conftest\.py)$/,
  /[._-](test|spec)\.\w+$/,
  /(^|\/)(AGENTS|CLAUDE)\.md$/,
];

const [planFile] = process.argv.slice(2);
const plan = JSON.parse(readFileSync(planFile, 'utf8'));
await text(process.stdin);

// Git locks the index even to restore files, and the checkout's own is read-only.
const env = { ...process.env, GIT_INDEX_FILE: `${process.env.ASSAY_OUTPUT}.index` };
execFileSync('git', ['read-tree', 'HEAD'], { env });
execFileSync('git', ['restore', '--source', plan.commit, '--worktree', '--', ...plan.pathspec], { env });

// The ledger says what the prompts do, without their wording, and for all earlier passes.
const failures = readLedger(plan.ledger).verdicts.filter(({ outcome }) => outcome === 'fail');
const wantsProof = ({ guard }) => ['witness', 'mutants'].includes(guard);
const concerns = failures.filter((failure) => !wantsProof(failure)).flatMap((failure) => failure.concerns);
const isNamed = (path) => concerns.some(({ message }) => message.includes(path));
const declared = new Set([
  ...plan.paths.filter((path) => DECLARABLE.some((pattern) => pattern.test(path)) || isNamed(path)),
  ...concerns.flatMap(({ paths }) => paths),
]);

const reason = `Part of the change: ${plan.subject}`;
const globs = plan.paths.map((path) => path.replace(/[*?{}!\\]/g, '\\$&'));
const unwitnessed = failures.some(wantsProof) ? [{ paths: globs, reason }] : undefined;
const test_changes = [...declared].map((path) => ({ path, reason }));
const answer = { status: 'complete', summary: plan.subject, test_changes, unwitnessed };
writeFileSync(process.env.ASSAY_OUTPUT, JSON.stringify(answer));
writeFileSync(planFile, JSON.stringify({ ...plan, passes: plan.passes + 1, declared: !!unwitnessed }));
