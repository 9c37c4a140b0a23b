import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, describe, expect, it } from 'vitest';
import { CHROMIUM, openBrowser, settled } from '../../../bench/chromium.mjs';
import { replayTo } from '../../../src/core/work/replay.ts';
import { reportWork, workEvents } from '../../../src/engine/operations/work/read.ts';
import { transitionFeature } from '../../../src/features/campaign/operations/features.ts';
import { reportPage } from '../../../src/features/dashboard/operations/page.ts';
import { addMemory } from '../../../src/features/learning/operations/memories.ts';
import { atHome } from '../learning/fixtures/knowledge-home.ts';
import { barriersOn, served } from './browser.ts';
import { scene } from './scene.ts';

const MARKUP = '</script><!--<script><img src=x onerror="window.ran=1">';

if (!CHROMIUM) console.warn("The dashboard's tests in a browser are skipped: there is no Chromium on PATH.");

async function stage() {
  const folder = fs.mkdtempSync(join(tmpdir(), 'assay-page-'));
  const [browser, world] = await Promise.all([openBrowser(), scene()]);
  const home = atHome(world, folder);
  return { folder, browser, world, home, server: await served(home) };
}

const { folder, browser, world, home, server } = CHROMIUM ? await stage() : {};

describe.skipIf(!CHROMIUM)('in Chromium', () => {
  afterAll(async () => {
    await Promise.all([browser.close(), server.close()]);
    fs.rmSync(folder, { recursive: true });
  });

  /** No page may throw, break its policy, or ask anyone but its server. */
  async function open({ onTestFinished }, place, options = {}) {
    const page = await browser.visit(place.startsWith('file:') ? place : server.url + place, options);
    onTestFinished(async () => {
      await page.close();
      expect(page.complaints).toEqual([]);
      const own = place.startsWith('file:') ? place : `http://127.0.0.1:${server.port}/`;
      expect(page.requested.filter((url) => !url.startsWith(own))).toEqual([]);
    });
    await settled(page);
    return page;
  }

  const cells = (page, table) =>
    page.$$eval(`table[aria-label="${table}"] tbody tr`, (rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent)),
    );
  const region = (page, name) => page.getByRole('region', { name, exact: true });

  async function reportOn(id) {
    const file = join(folder, `${id}.html`);
    fs.writeFileSync(file, await world.run(reportPage(await world.run(reportWork(id)))));
    return pathToFileURL(file).href;
  }

  it('puts first what needs a person, each with its command, and filters the works', async (test) => {
    const page = await open(test, '', { permissions: ['clipboard-read', 'clipboard-write'] });
    const commands = (name) => region(page, name).locator('.command code').allTextContents();
    expect(await commands('Ready to merge')).toEqual(['assay branch merge --work-id csv']);
    expect(await commands('Awaiting approval')).toEqual([
      'assay work approve trim --guard test_integrity --reason TEXT',
    ]);
    expect(await commands('Blocked or stopped')).toEqual([
      'assay campaign transition --name import --feature-id F4 --to pending --reason TEXT',
      'assay work reopen dates --summary ANSWER --run-repair-loop',
    ]);
    await region(page, 'Ready to merge').getByRole('button').click();
    await page.getByText('Copied').waitFor();
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe('assay branch merge --work-id csv');
    await page.getByLabel('Filter works').fill('STOPPED excel');
    await page.getByText('1 of 13').waitFor();
    expect(await cells(page, 'works')).toMatchObject([{ 0: 'import-F4' }]);
  });

  it('is driven by the keyboard, and replays each event as `ledger replay` does', async (test) => {
    const page = await open(test, '');
    const tabTo = async (selector) => {
      for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
        expect(presses).toBeLessThan(20);
        await page.keyboard.press('Tab');
      }
    };
    await tabTo('a[href="#work=csv"]');
    await page.keyboard.press('Enter');
    await page.getByRole('slider').waitFor();
    await tabTo('input[type="range"]');
    await page.keyboard.press('Home');
    const events = await world.run(workEvents('csv'));
    for (const { seq } of events) {
      const { status, requirements } = replayTo(events, seq).work;
      const [position, badge, after] = await page.evaluate(() =>
        ['.position', '.replay .badge', 'td:nth-child(4)'].map((each) => document.querySelector(each).textContent),
      );
      expect([position, badge, after]).toEqual([`${seq} of ${events.length}`, status, requirements[0].after ?? '–']);
      await page.keyboard.press('ArrowRight');
    }
    await tabTo('button[aria-label^="Log"]');
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').getByText('not ok 3 - keeps a line break').waitFor();
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await page.locator(':focus').textContent()).toBe('Log');
  });

  it('shows the diff and the findings of the moment, with the tests marked and first', async (test) => {
    const page = await open(test, '#work=csv');
    const files = () => region(page, 'Diff').locator('summary').allTextContents();
    expect(await files()).toEqual(['test/csv.test.jstest extended+1−0', 'src/csv.js+1−1']);
    expect(await page.locator('h2:text("Earlier findings") + ul').textContent()).toContain('REQ-2: A file with CRLF');
    await page.getByRole('button', { name: /^VAL-1 on the candidate: failed/ }).click();
    await page.getByText('1 file changed, 1 of them on the test side.').waitFor();
    expect(await cells(page, 'requirements')).toMatchObject([{ 3: 'red', 4: '–' }, { 3: 'red' }]);
    expect(await page.getByText('Earlier findings').count()).toBe(0);
  });

  it("draws a campaign's dependencies from left to right, and follows its states", async (test) => {
    const page = await open(test, '#campaign=import');
    const node = (id) => page.locator('.node', { hasText: id });
    const lefts = await Promise.all(['F1', 'F2', 'F4', 'F6'].map(async (id) => (await node(id).boundingBox()).x));
    expect(lefts).toEqual([...new Set(lefts)].sort((a, b) => a - b));
    // That F6 needs F1 goes without drawing.
    expect(await page.locator('polyline').count()).toBe(6);
    expect(await node('F4').locator('.badge').textContent()).toBe('blocked');
    await world.run(transitionFeature({ featureId: 'F4', to: 'skipped' }));
    await node('F4').getByText('skipped').waitFor();
  });

  it('plots the metrics by day', async (test) => {
    const page = await open(test, '#metrics');
    const bars = page.getByRole('img', { name: 'Works merged' }).locator('div:has(span)');
    expect(await bars.evaluateAll((all) => all.map(({ title }) => title).slice(0, 2))).toEqual([
      '2030-01-01: 1',
      '2030-01-02: 1',
    ]);
    expect(await page.locator('.figures').textContent()).toContain('False claims caught3');
  });

  it("shows an agent's markup as text, in the dashboard and in a report", async (test) => {
    const writes = { '<b>x.js': `${MARKUP}\n// \u202e} evil\n` };
    const declared = { unwitnessed: [{ paths: ['<b>x.js'], reason: MARKUP }] };
    const review = {
      answer: { result: 'PASS', summary: `Reviewed ${MARKUP}`, met: ['REQ-1', 'REQ-2', 'UNWITNESSED-1'] },
    };
    await world.work(
      'markup',
      MARKUP,
      [world.turn('complete', `Said \u001b[31m${MARKUP}`, writes, declared)],
      [review],
    );
    await home.run(addMemory('Wrap <b>bold</b> text in <em>tags</em>'));
    for (const [place, ...texts] of [
      ['#work=markup', `Said ${MARKUP}`, `Reviewed ${MARKUP}`, '<b>x.js', '‹U+202E›} evil'],
      [await reportOn('markup'), `Said ${MARKUP}`, '<b>x.js'],
      ['#memories', '<b>bold</b>'],
    ]) {
      const page = await open(test, place);
      const shown = await page.locator('main').textContent();
      for (const text of texts) expect(shown).toContain(text);
      expect([await page.locator('img, b, em').count(), await page.evaluate('window.ran')]).toEqual([0, undefined]);
    }
  });

  it('opens a report from the disk, with its verdict, logs, diff and slider, and without scripts too', async (test) => {
    const url = await reportOn('trim');
    const page = await open(test, url);
    expect(await page.locator('.verdict').textContent()).toBe('DO NOT MERGE');
    expect(await region(page, 'Diff').textContent()).toContain('field.trim()');
    expect(await page.getByRole('button', { name: /^Prompt/ }).count()).toBe(0);
    await page.getByRole('button', { name: 'Log: VAL-1, passed (2/2)', exact: true }).click();
    await page.getByRole('dialog').getByText('ok 2 - keeps spaces').waitFor();
    await page.keyboard.press('Escape');
    await page.getByRole('slider').fill('1');
    await page.getByText('Nothing is changed yet.').waitFor();

    const still = await browser.visit(url, { javaScriptEnabled: false });
    expect(await still.locator('pre').textContent()).toMatch(/DO NOT MERGE.*REQ-1/s);
    await still.close();
  });

  it('shows every line of a long diff, once its file is opened', async (test) => {
    const lines = Array.from({ length: 10_000 }, (_, at) => `line ${at + 1}\n`).join('');
    await world.work('long', 'A long file', [world.turn('complete', 'Done.', { 'long.txt': lines })]);
    const page = await open(test, '#work=long');
    expect(await page.locator('.piece').count()).toBe(0);
    await page.locator('summary', { hasText: 'long.txt' }).click();
    await page.locator('.piece').first().waitFor();
    const shown = await page.$$eval('.d2h-code-line-ctn', (all) => all.map((each) => `${each.textContent}\n`).join(''));
    expect(shown).toBe(lines);
  });

  it.for([
    ['', 'dark'],
    ['#work=trim', 'dark'],
    ['#work=trim', 'light'],
    ['#campaign=import', 'light'],
    ['#metrics', 'dark'],
    ['#memories', 'light'],
  ])('has no barrier that axe finds at "%s", in %s', async ([place, colorScheme], test) => {
    expect(await barriersOn(await open(test, place, { colorScheme }))).toEqual([]);
  });

  it('changes its theme on request, and says when the server has gone', async () => {
    const own = await served(home);
    const page = await browser.visit(`${own.url}#skills`, { colorScheme: 'light' });
    await page.getByRole('button', { name: 'Dark' }).click();
    await page.waitForFunction("getComputedStyle(document.body).backgroundColor === 'rgb(17, 20, 24)'");
    await page.getByText('There are none yet.').waitFor();
    await own.close();
    expect(await page.getByText('not connected').getAttribute('role')).toBe('status');
    await page.close();
  });
});
