// Runs one repository's check confined and unconfined, and compares the two censuses test by test.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeIssues } from '../work.mjs';
import { createChecks, inOwnEnvironment } from './project.mjs';

const artifact = ({ root }, hash) =>
  readFileSync(join(root, '.git/assay/artifacts/sha256', hash.slice(0, 2), hash), 'utf8');

/** The ledger has what `--json` leaves out: the hashes of the log and of the census. */
const lastResult = ({ root }) =>
  readFileSync(join(root, '.git/assay/works/census/events.jsonl'), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line).data)
    .findLast(({ purpose, log }) => purpose && log);

const runCheck = (entry, sandbox, options) =>
  inOwnEnvironment(async (world) => {
    await world.git('clone', '--no-checkout', '--no-hardlinks', '--', entry.clone, '.');
    await world.git('checkout', '-B', 'main', entry.commit ?? 'HEAD');
    const found = await world.assay('init', '--dry-run');
    const { setup = found.setup?.command, check = found.test?.command } = entry;
    if (!check) throw new Error(`No test command was found in ${entry.clone}. Give it a "check".`);
    await createChecks(world, 'census', { sandbox, setup, checks: [check] });
    const { issues } = await world.assay('work', 'check', 'census');
    const result = lastResult(world);
    return {
      check,
      status: result?.status ?? issues[0]?.code,
      census: result?.census ? JSON.parse(artifact(world, result.census.hash)) : null,
      grant: issues.find(({ code }) => code === 'sandbox_blocked')?.hint,
      log: result ? artifact(world, result.log) : describeIssues(issues),
      // The two runs lie in different folders, which some runners put in a test's name.
      scratch: world.scratch,
    };
  }, options);

const linesOf = ({ census, scratch }) =>
  (census?.tests ?? []).map(({ outcome, file, name }) => `${outcome} ${file ?? ''} ${name}`.replaceAll(scratch, ''));

function onlyIn(one, other) {
  const left = linesOf(other);
  return linesOf(one).filter((line) => !left.includes(line) || !left.splice(left.indexOf(line), 1));
}

export const totalsOf = ({ census, status }) =>
  census ? `${census.totals.passed} / ${census.totals.failed} / ${census.totals.skipped}` : `no census (${status})`;

/** The confined run goes first, so that it finds nothing that the other left in the user's stores. */
export async function compare(entry, options) {
  const inside = await runCheck(entry, 'on', options);
  const outside = await runCheck(entry, 'off', options);
  const differences = [
    ...onlyIn(outside, inside).map((line) => `outside: ${line}`),
    ...onlyIn(inside, outside).map((line) => `inside: ${line}`),
  ];
  const isSame = !differences.length && inside.status === outside.status && totalsOf(inside) === totalsOf(outside);
  const verdict = !outside.census?.totals.passed ? 'broken' : isSame ? 'same' : inside.grant ? 'told' : 'differs';
  return { inside, outside, differences, verdict };
}
