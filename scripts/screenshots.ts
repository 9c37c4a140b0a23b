// Takes the pictures in docs/images, of the scripted project that the dashboard's tests use.
import { openBrowser, settled } from '../bench/chromium.mjs';
import { served } from '../test/features/dashboard/browser.ts';
import { scene } from '../test/features/dashboard/scene.ts';

const PICTURES = [
  { name: 'work', place: '#work=csv', colorScheme: 'light' },
  { name: 'overview', place: '', colorScheme: 'dark' },
];

const [server, browser] = [await served(await scene()), await openBrowser()];
for (const { name, place, colorScheme } of PICTURES) {
  const page = await browser.visit(server.url + place, { colorScheme });
  await settled(page);
  await page.screenshot({ path: `docs/images/${name}.png` });
}
await Promise.all([browser.close(), server.close()]);
