// `assay ui` in real Chromium. A person waits for these, so their limits are times and not ratios.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CHROMIUM, openBrowser, settled } from '../chromium.mjs';
import { median } from '../timing.mjs';
import { inWorlds, PROGRAM } from '../world.mjs';
import { crowd, THOUSAND_MIXED } from './crowd.mjs';
import { timeRow } from './measure.mjs';
import { beginProject, create, run } from './project.mjs';

const ROUNDS = 7;
const LINES = 10_000;
const [OPENING_MS, KEY_MS] = [2000, 400];

const LONG_FILE = `seq -f 'export const line%.0f = (text) => text.trim().split(",").map(Number);' ${LINES} >src/long.js
touch "$ASSAY_WORK_ID.done"`;

/** The time until the frame after `act` is drawn. */
async function drawnMs(page, act) {
  const startMs = performance.now();
  await act();
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  return performance.now() - startMs;
}

/** Takes each step in turn on a fresh page, and gives a row for each. */
async function rowsFor(browser, { root, env }, steps) {
  const server = spawn(process.execPath, [PROGRAM, 'ui', '--json'], { cwd: root, env });
  try {
    const { url } = JSON.parse(await once(server.stdout, 'data'));
    const samples = steps.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      const page = await browser.visit('about:blank');
      for (const [at, [, , act]] of steps.entries()) samples[at].push(await drawnMs(page, () => act(page, url)));
      await page.close();
    }
    return steps.map(([name, limit], at) => timeRow(name, limit, median(samples[at])));
  } finally {
    server.kill();
  }
}

async function load(page, url) {
  await page.goto(url);
  await settled(page);
}

async function filter(page) {
  await page.locator('input[type=search]').fill('stopped');
  await page.locator('.filter', { hasText: `${THOUSAND_MIXED.stopped} of 1,000` }).waitFor();
}

async function openFile(page) {
  await page.locator('summary', { hasText: 'src/long.js' }).click();
  await page.waitForFunction((lines) => document.querySelectorAll('.d2h-code-line-ctn').length >= lines, LINES);
}

async function measure([many, long]) {
  await crowd(many, THOUSAND_MIXED);
  await beginProject(long, { executor: LONG_FILE });
  await create(long, 'long');
  await run(long, 'long', 'ready');
  const browser = await openBrowser();
  try {
    return [
      ...(await rowsFor(browser, many, [
        ['Dashboard, loading 1,000 mixed works', OPENING_MS, load],
        ['Dashboard, filtering them', KEY_MS, filter],
      ])),
      ...(await rowsFor(browser, long, [
        ['Dashboard, loading a work of 10,000 lines', OPENING_MS, (page, url) => load(page, `${url}#work=long`)],
        ['Dashboard, opening its diff', OPENING_MS, openFile],
        ['Dashboard, a step of replay above it', KEY_MS, (page) => page.locator('[type=range]').press('ArrowLeft')],
      ])),
    ];
  } finally {
    await browser.close();
  }
}

export function dashboard(options) {
  if (CHROMIUM) return inWorlds(2, measure, options);
  console.error('Skipped: there is no Chromium on PATH.');
  return [];
}
