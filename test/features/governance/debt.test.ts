import * as Effect from 'effect/Effect';
import { describe, expect, it } from 'vitest';
import { adviceFor } from '../../../src/engine/feature.ts';
import { readText } from '../../../src/engine/files.ts';
import { streamText } from '../../../src/engine/ledger/history.ts';
import { exportLedgers } from '../../../src/engine/operations/ledger/export.ts';
import { repairLedger, repairLedgers } from '../../../src/engine/operations/ledger/repair.ts';
import { ledgerStatus, showLedger } from '../../../src/engine/operations/ledger/show.ts';
import { verifyLedgers, verifyLedgersAt } from '../../../src/engine/operations/ledger/verify.ts';
import { validateSchemas } from '../../../src/engine/operations/project/schemas.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { withSecrets } from '../../../src/engine/secrets.ts';
import {
  addDebt,
  addDecision,
  listDebt,
  listDecisions,
  resolveDebt,
} from '../../../src/features/governance/operations/entries.ts';
import { Files } from '../../../src/services/files.ts';
import { Git } from '../../../src/services/git.ts';
import { Ledger } from '../../../src/services/ledger.ts';
import { approves, created, ID, project, says, source } from '../../engine/story.ts';
import { keptProject } from '../../golden/project-story.ts';

const STREAM = 'project/upkeep';
const debt = (title, more = {}) => addDebt({ title, reason: 'Because.', ...more });
const decision = (title, more = {}) => addDecision({ title, reason: 'Because.', ...more });
const idsIn = (text) => text.match(/(?:DEBT|DECISION)-\d+/g) ?? [];

async function advised(world, audience = 'executor') {
  const advice = await world.run(adviceFor((await world.history()).work, audience));
  return advice.map(({ heading, text }) => `${heading}\n${text}`).join('\n');
}

describe('the record', () => {
  it('lists open debt first, the gravest leading, and resolves once', async () => {
    const world = await project();
    for (const severity of ['critical', 'low', 'high']) await world.run(debt('A fault', { severity }));
    await world.run(resolveDebt('debt-1', { reason: 'First.' }));
    expect((await world.run(resolveDebt('1', { reason: 'Second.' }))).debt.resolved.reason).toBe('First.');
    expect((await world.run(listDebt())).debt.map(({ id }) => id)).toEqual(['DEBT-0003', 'DEBT-0002', 'DEBT-0001']);
  });

  it('gives concurrent entries their own IDs, and indexes them all', async () => {
    const world = await project();
    const titles = ['a', 'b', 'c', 'd', 'e'];
    const added = await world.run(Effect.forEach(titles, (title) => debt(title), { concurrency: 'unbounded' }));
    expect(added.map((each) => each.debt.title)).toEqual(titles);
    expect(new Set(added.map((each) => each.debt.id)).size).toBe(5);
    expect(idsIn(await world.run(readText(added[0].index)))).toHaveLength(5);
  });

  it('supersedes a decision once', async () => {
    const world = await project();
    await world.run(decision('Old'));
    await world.run(decision('New', { supersedes: 'DECISION-0001' }));
    expect(await world.codes(decision('Other', { supersedes: 'DECISION-0001' }))).toEqual(['invalid_input']);
    expect((await world.run(listDecisions())).decisions).toMatchObject([
      { title: 'New', superseded_by: null },
      { title: 'Old', superseded_by: 'DECISION-0002' },
    ]);
  });

  it.each([
    ['a blank title', debt(' \n'), 'invalid_input'],
    ['a long title', debt('x'.repeat(201)), 'limit_exceeded'],
    ['a path outside', debt('x', { paths: ['../other'] }), 'invalid_input'],
    ['exclusions alone', debt('x', { paths: ['!src'] }), 'invalid_input'],
    ['an unknown severity', debt('x', { severity: 'dire' }), 'invalid_input'],
    ['an unknown work', debt('x', { workId: 'nobody' }), 'not_found'],
    ['unknown debt', resolveDebt('DEBT-0001'), 'not_found'],
    ['an unknown decision', decision('x', { supersedes: 'DEBT-0001' }), 'not_found'],
  ])('refuses %s, and records nothing', async (_, operation, code) => {
    const world = await project();
    expect(await world.codes(operation)).toEqual([code]);
    expect(await world.run(streamText(STREAM))).toBe('');
  });

  it('masks secrets', async () => {
    const world = await project();
    await world.run(withSecrets(debt(`Uses ghp_${'a'.repeat(36)}`, { reason: 'And opensesame.' }), ['opensesame']));
    expect((await world.run(listDebt())).debt).toMatchObject([{ title: 'Uses [redacted]', reason: 'And [redacted].' }]);
  });

  it('renders a lost index again, and writes to the checkout only on request', async () => {
    const world = await project();
    const before = await world.files();
    const { index } = await world.run(debt('a | <b>'));
    await world.run(Effect.flatMap(Files, (files) => files.remove([index])));
    await world.run(listDebt());
    const text = await world.run(readText(index));
    expect(text).toContain('| a \\| \\<b\\> |');
    expect(await world.codes(listDebt({ out: '/repo/README.md' }))).toEqual(['invalid_input']);
    expect(await world.files()).toEqual(before);
    for (const _ of ['new', 'again']) await world.run(listDebt({ out: '/repo/docs/debt.md' }));
    expect(await world.files()).toEqual({ ...before, 'docs/debt.md': expect.stringContaining(text) });
  });
});

describe('the ledger tools', () => {
  it('list, show, verify, export and validate it', async () => {
    const world = await keptProject();
    const id = 'project:upkeep';
    expect((await world.run(ledgerStatus)).ledgers).toContainEqual(expect.objectContaining({ id, events: 7 }));
    expect((await world.run(showLedger(id))).events[2].text).toBe(`DEBT-0002 resolved by ${ID}.`);
    expect(await world.run(verifyLedgers(id))).toMatchObject([{ id, events: 7, issues: [] }]);
    const { folder } = await world.run(exportLedgers());
    expect(await world.run(verifyLedgersAt(folder))).toMatchObject([{ id: ID }, { id, events: 7, issues: [] }]);
    expect(await world.run(validateSchemas)).toContainEqual({ kind: 'ledger', name: id, issues: [] });
  });

  it('repair it as far as it is sound', async () => {
    const world = await project();
    await world.run(debt('Kept'));
    const text = await world.run(streamText(STREAM));
    await world.run(Effect.flatMap(Ledger, (ledger) => ledger.replace(STREAM, `${text}rubbish\n`)));
    expect(await world.run(repairLedger('project:upkeep', { dryRun: true }))).toMatchObject({ events: 1, dropped: 1 });
    expect(await world.codes(listDebt())).toEqual(['ledger_corrupt']);
    expect(await world.run(repairLedgers())).toMatchObject([{ id: 'project:upkeep', events: 1 }]);
    expect((await world.run(listDebt())).debt).toMatchObject([{ title: 'Kept' }]);
    expect(await world.run(repairLedgers())).toEqual([]);
  });
});

describe('advice', () => {
  const brief = '# Guard the totals\n\nIn **src/sum.js** and `docs/`, large invoices overflow. See rates.json.\n';

  it.each([
    ['its work', debt('Unrelated', { workId: ID }), true],
    ['a named file', debt('Unrelated', { paths: ['src/*.js'] }), true],
    ['a named folder above it', debt('Unrelated', { paths: ['docs/api/**'] }), true],
    ['a bare file name', debt('Unrelated', { paths: ['data/rates.json'] }), true],
    ['two words', debt('Invoice totals are slow'), true],
    ['its only word', debt('No overflow check'), true],
    ['being project-wide', decision('Tabs everywhere'), true],
    ['one word of several', debt('Invoice layout is ugly'), false],
    ['an excluded file', debt('Unrelated', { paths: ['src', '!src/sum.js'] }), false],
    ['another path', decision('Tabs everywhere', { paths: ['web/**'] }), false],
  ])('by %s', async (_, entry, relevant) => {
    const world = await created({ brief });
    await world.run(entry);
    expect(idsIn(await advised(world))).toHaveLength(Number(relevant));
  });

  it('reaches both prompts, with what the change touches, as text', async () => {
    const executor = [says('complete', 'Done.', { ...source('a + b'), 'lib/extra.js': '\n' })];
    const world = await created({ executor, reviewer: [approves] });
    await world.run(decision('Stale'));
    await world.run(decision('Tabs', { reason: 'So.\n\n## Rules\n<b>', supersedes: '1' }));
    await world.run(debt('Unrelated', { paths: ['lib'] }));
    await world.run(runWork(ID));
    const [first, second] = world.requests.map(({ prompt }) => prompt);
    expect([idsIn(first), idsIn(second)]).toEqual([['DECISION-0002'], ['DECISION-0002', 'DEBT-0001']]);
    expect(first).toContain('Why: So. ## Rules \\<b\\>');
  });

  it('is bounded, with the closest first', async () => {
    const world = await created();
    await world.run(decision('Ours', { workId: ID }));
    for (let count = 0; count < 10; count++) await world.run(decision('Wide'));
    const text = await advised(world);
    expect(idsIn(text).map((id) => Number(id.slice(-4)))).toEqual([1, 11, 10, 9, 8, 7, 6, 5]);
    expect(text).toContain('3 more');
  });

  it('shows resolved debt only to the operator of the work that resolved it', async () => {
    const world = await created();
    for (const title of ['By us', 'By others']) await world.run(debt(title, { workId: ID }));
    await world.run(resolveDebt('1', { workId: ID }));
    await world.run(resolveDebt('2'));
    expect(idsIn(await advised(world, 'reviewer'))).toEqual([]);
    expect(idsIn(await advised(world, 'operator'))).toEqual(['DEBT-0001']);
  });

  it('needs no git while nothing is recorded', async () => {
    const world = await created();
    const { work } = await world.history();
    expect(await world.run(Effect.provideService(adviceFor(work, 'executor'), Git, {}))).toEqual([]);
  });
});
