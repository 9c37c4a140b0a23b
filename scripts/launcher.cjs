#!/usr/bin/env node
// Starts the bundle beside this file. Compiling it is half of a start, so V8's work is kept for the next one.
const fs = require('node:fs');
const { Script } = require('node:vm');

const stem = __filename.replace(/\.cjs$/, '');
const bundlePath = `${stem}.bundle.cjs`;
const cachePath = `${stem}.${process.version}-${process.arch}.cache`;
const bundle = fs.openSync(bundlePath);
const [{ ino, size, ctimeMs }, source] = [fs.fstatSync(bundle), fs.readFileSync(bundle, 'utf8')];
fs.closeSync(bundle);

// V8 compares only the length of the source.
const stamp = `${ino} ${size} ${ctimeMs}`;

/** A line of JSON, and then the code twice: V8 crashes on damaged code, and comparing is far cheaper than hashing. */
function readCache() {
  try {
    const cache = fs.readFileSync(cachePath);
    const start = cache.indexOf('\n') + 1;
    const [head, middle] = [JSON.parse(cache.toString('utf8', 0, start)), (start + cache.length) / 2];
    const code = cache.subarray(start, middle);
    return head.stamp === stamp && code.equals(cache.subarray(middle)) ? { uses: head.uses, code } : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(uses) {
  const draft = `${cachePath}.${process.pid}`;
  try {
    const file = fs.openSync(draft, 'w');
    try {
      const code = script.createCachedData();
      fs.writeFileSync(file, Buffer.concat([Buffer.from(`${JSON.stringify({ stamp, uses })}\n`), code, code]));
      fs.renameSync(draft, cachePath);
    } finally {
      fs.closeSync(file);
      fs.rmSync(draft, { force: true });
    }
  } catch {
    // Without a cache the next start is only slower.
  }
}

const cache = readCache();
const script = new Script(`(function (module, exports, require, __filename, __dirname) {${source}\n})`, {
  filename: bundlePath,
  cachedData: cache?.code,
});
// V8 compiles a function only when it is first called. So the cache is written at exit, and again whenever the
// program exports a `use` that is new, having run other functions.
process.once('exit', () => {
  const uses = cache && !script.cachedDataRejected ? cache.uses : [];
  const { use = '' } = module.exports;
  if (!uses.includes(use)) writeCache([...uses, use]);
});
script.runInThisContext()(module, exports, require, __filename, __dirname);
