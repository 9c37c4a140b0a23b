// The licences of bundled packages ask that their notices go wherever their code does.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const BUNDLED = ['src/cli/main.ts', 'src/hook/all.ts', 'src/features/dashboard/browser/main.tsx'];

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (!files.length) throw new Error(`${name} is bundled, but has no licence file to pass on.`);
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`${name} ${version}${license ? ` (${license})` : ''}`, ...texts].join('\n\n');
}

/** The notice of each package among the inputs of an esbuild metafile. */
export function noticesOf(root, { inputs }) {
  const folders = Object.keys(inputs).flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const notices = [...new Set(folders)].map((folder) => noticeOf(join(root, folder)));
  return `${notices.sort().join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

/** For the programs and the page. The library bundles no package. */
export async function bundledNotices(root) {
  const { metafile } = await build({
    entryPoints: BUNDLED,
    absWorkingDir: root,
    outdir: 'dist',
    bundle: true,
    write: false,
    metafile: true,
    platform: 'node',
    format: 'esm',
    mainFields: ['module', 'main'],
    external: ['@modelcontextprotocol/sdk', 'bindings'],
    loader: { '.md': 'text' },
  });
  return `Assay's programs and its page hold code from these packages.\n\n${noticesOf(root, metafile)}`;
}
