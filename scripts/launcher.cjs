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
const sealOf = (code) => createHash('sha256').update(source).update(code).digest();

function readCache() {
  try {
    const cache = fs.readFileSync(cachePath);
    const code = cache.subarray(SEAL_BYTES);
    return sealOf(code).equals(cache.subarray(0, SEAL_BYTES)) ? code : undefined;
  } catch {
    return undefined;
  }
}

function writeCache() {
  const draft = `${cachePath}.${process.pid}`;
  try {
    const file = fs.openSync(draft, 'w');
    try {
      const code = script.createCachedData();
      fs.writeFileSync(file, Buffer.concat([sealOf(code), code]));
      fs.renameSync(draft, cachePath);
    } finally {
      fs.closeSync(file);
      fs.rmSync(draft, { force: true });
    }
  } catch {
    // Without a cache the next start is only slower.
  }
}

const cachedData = readCache();
const script = new Script(`(function (module, exports, require, __filename, __dirname) {${source}\n})`, {
  filename: bundlePath,
  cachedData,
});
// At exit, because V8 compiles a function only when it is first called.
if (!cachedData || script.cachedDataRejected) process.once('exit', writeCache);
script.runInThisContext()(module, exports, require, __filename, __dirname);
