#!/usr/bin/env node
// Starts a bundle beside this file. Compiling it is half of a start, so V8's work is kept for the next one.
// The build adds the call of `launch`.
const fs = require('node:fs');
const { Script } = require('node:vm');

/** A line of JSON, and then the code twice: V8 crashes on damaged code, and comparing is far cheaper than hashing. */
function readCache(path, stamp) {
  try {
    const cache = fs.readFileSync(path);
    const start = cache.indexOf('\n') + 1;
    const [head, middle] = [JSON.parse(cache.toString('utf8', 0, start)), (start + cache.length) / 2];
    const code = cache.subarray(start, middle);
    return head.stamp === stamp && code.equals(cache.subarray(middle)) ? { uses: head.uses, code } : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(path, head, script) {
  const draft = `${path}.${process.pid}`;
  try {
    const file = fs.openSync(draft, 'w');
    try {
      const code = script.createCachedData();
      fs.writeFileSync(file, Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), code, code]));
      fs.renameSync(draft, path);
    } finally {
      fs.closeSync(file);
      fs.rmSync(draft, { force: true });
    }
  } catch {
    // Without a cache the next start is only slower.
  }
}

/** Reads a bundle as the body of a function, in one buffer: joining megabytes of text is slow. */
function readBundle(filename) {
  const [open, close] = ['(function (module, exports, require, __filename, __dirname) {', '\n})'];
  const bundle = fs.openSync(filename);
  const { ino, size, ctimeMs } = fs.fstatSync(bundle);
  const bytes = Buffer.allocUnsafe(open.length + size + close.length);
  fs.readSync(bundle, bytes, bytes.write(open), size);
  fs.closeSync(bundle);
  bytes.write(close, open.length + size);
  // The build writes ASCII.
  const source = bytes.toString('latin1');
  // V8 compares only the length of the source.
  return { stamp: `${ino} ${size} ${ctimeMs}`, source };
}

/** The commands of src/cli/views.ts run little of the program, and a cache of just that is quicker to load. */
const cacheKind = /^(status|work inspect|work list)( |$)/.test(process.argv.slice(2, 4).join(' ')) ? '.views' : '';

/** Runs a bundle, and gives its exports. */
// biome-ignore lint/correctness/noUnusedVariables: the build adds the call
function launch(suffix) {
  const stem = __filename.replace(/\.cjs$/, suffix);
  const [filename, cachePath] = [`${stem}.bundle.cjs`, `${stem}${cacheKind}.${process.version}-${process.arch}.cache`];
  const { stamp, source } = readBundle(filename);
  const cache = readCache(cachePath, stamp);
  const script = new Script(source, { filename, cachedData: cache?.code });
  // V8 compiles a function only when it is first called. So the cache is written at exit, and again whenever the
  // program exports a `use` that is new, having run other functions.
  process.once('exit', () => {
    const uses = cache && !script.cachedDataRejected ? cache.uses : [];
    const { use = '' } = module.exports;
    if (!uses.includes(use)) writeCache(cachePath, { stamp, uses: [...uses, use] }, script);
  });
  script.runInThisContext()(module, exports, require, __filename, __dirname);
  return module.exports;
}
