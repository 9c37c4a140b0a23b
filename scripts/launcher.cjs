#!/usr/bin/env node
// Starts the bundle beside this file. Compiling it is half of a start, so V8's work is kept for the next one.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { Script } = require('node:vm');

const SEAL_BYTES = 32;

const stem = __filename.replace(/\.cjs$/, '');
const bundlePath = `${stem}.bundle.cjs`;
const cachePath = `${stem}.${process.version}-${process.arch}.cache`;
const source = fs.readFileSync(bundlePath);

// V8 compares only the length of the source, and crashes on damaged data. The seal covers all of both.
const sealOf = (body) => createHash('sha256').update(source).update(body).digest();

/** After the seal come a line that lists the uses which the code has seen, and the code. */
function readCache() {
  try {
    const cache = fs.readFileSync(cachePath);
    const body = cache.subarray(SEAL_BYTES);
    if (!sealOf(body).equals(cache.subarray(0, SEAL_BYTES))) return undefined;
    const lineEnd = body.indexOf('\n');
    return { uses: JSON.parse(body.subarray(0, lineEnd)), code: body.subarray(lineEnd + 1) };
  } catch {
    return undefined;
  }
}

function writeCache(uses) {
  const draft = `${cachePath}.${process.pid}`;
  try {
    const file = fs.openSync(draft, 'w');
    try {
      const body = Buffer.concat([Buffer.from(`${JSON.stringify(uses)}\n`), script.createCachedData()]);
      fs.writeFileSync(file, Buffer.concat([sealOf(body), body]));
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
