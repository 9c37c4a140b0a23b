// The Chromium on PATH, for the dashboard's tests, screenshots and benchmark.
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

export const CHROMIUM = NAMES.flatMap((name) => process.env.PATH.split(delimiter).map((at) => join(at, name))).find(
  (path) => fs.existsSync(path),
);

/** With a home of its own, and no way to any host but this one. */
export async function openBrowser() {
  const { chromium } = await import('playwright-core');
  const home = fs.mkdtempSync(join(tmpdir(), 'assay-browser-'));
  const browser = await chromium.launch({
    executablePath: CHROMIUM,
    env: { PATH: '/usr/bin:/bin', HOME: home },
    args: [
      '--disable-background-networking',
      '--no-proxy-server',
      '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  });
  return {
    /** `requests` and `complaints` fill as the page asks for anything, throws, or breaks its own policy. */
    async visit(url, options = {}) {
      const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, timezoneId: 'UTC', ...options });
      const [requests, complaints] = [[], []];
      page.setDefaultTimeout(30_000);
      page.on('request', (request) => requests.push(request.url()));
      page.on('pageerror', (error) => complaints.push(error.message));
      page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
      await page.goto(url);
      return Object.assign(page, { requested: requests, complaints });
    },
    async close() {
      await browser.close();
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}

/** Once nothing on the page is still loading. */
export async function settled(page) {
  await page.locator('main h1').waitFor({ state: 'attached' });
  await page.locator('.loading').first().waitFor({ state: 'detached' });
}
