import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, it, onTestFinished } from 'vitest';
import { PRIVATE, writeAtomically } from '../../../src/adapters/filesystem/atomic-write.ts';
import { isTemporary } from '../../../src/core/places.ts';

function scratch() {
  const top = fs.mkdtempSync(`${tmpdir()}/assay-write-`);
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  return top;
}

it.each([true, false])('closes a private file and its new folders to others (durable: %s)', (durable) => {
  const top = scratch();
  writeAtomically(`${top}/a/b/c`, 'text', { ...PRIVATE, durable });
  expect(['a', 'a/b', 'a/b/c'].map((path) => fs.statSync(`${top}/${path}`).mode & 0o777)).toEqual([
    0o700, 0o700, 0o600,
  ]);
  expect([fs.readdirSync(`${top}/a/b`), fs.readFileSync(`${top}/a/b/c`, 'utf8')]).toEqual([['c'], 'text']);
});

it('keeps the old content until the commit, and leaves no temporary file if that fails', () => {
  const top = scratch();
  fs.writeFileSync(`${top}/file`, 'old');
  const commit = (temporary) => {
    expect([isTemporary(temporary), fs.readFileSync(temporary, 'utf8')]).toEqual([true, 'new']);
    throw new Error('refused');
  };
  expect(() => writeAtomically(`${top}/file`, 'new', { commit })).toThrow('refused');
  expect([fs.readdirSync(top), fs.readFileSync(`${top}/file`, 'utf8')]).toEqual([['file'], 'old']);
});
