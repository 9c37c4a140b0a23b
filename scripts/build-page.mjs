// Writes the dashboard's script and style to dist/page. The server and `work report --html` put both into one document.
import { dirname } from 'node:path';
import { build } from 'esbuild';
import { replace } from './replace.mjs';

const { outputFiles } = await build({
  entryPoints: { page: 'src/browser/main.tsx' },
  absWorkingDir: dirname(import.meta.dirname),
  outdir: 'dist/page',
  bundle: true,
  write: false,
  minify: true,
  target: 'es2023',
  loader: { '.md': 'text' },
}).catch((error) => {
  // esbuild has already shown what is wrong with the source.
  if (error.errors) process.exit(1);
  throw error;
});

for (const { path, contents } of outputFiles) replace(path, contents);
