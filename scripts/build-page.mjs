// Writes the dashboard's script and style to dist/page. The server and `work report --html` put both into one document.
import { dirname } from 'node:path';
import { build } from 'esbuild';
import { noticesOf } from './package/notices.mjs';
import { replace } from './replace.mjs';

const root = dirname(import.meta.dirname);

const { outputFiles, metafile } = await build({
  entryPoints: { page: 'src/features/dashboard/browser/main.tsx' },
  absWorkingDir: root,
  outdir: 'dist/page',
  bundle: true,
  write: false,
  minify: true,
  metafile: true,
  target: 'es2023',
  loader: { '.md': 'text' },
}).catch((error) => {
  // esbuild has already shown what is wrong with the source.
  if (error.errors) process.exit(1);
  throw error;
});

// A report travels without the package, so the script carries its notices.
const notices = noticesOf(root, metafile).replace(/^/gm, '// ');

for (const { path, text } of outputFiles) replace(path, path.endsWith('.js') ? text + notices : text);
