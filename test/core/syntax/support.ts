import * as Effect from 'effect/Effect';
import { readSourceChange } from '../../../src/engine/guards/parse.ts';

export const read = (path, before, after) => Effect.runPromise(readSourceChange({ path, before, after }));

export const mutated = (text, { start, end, replacement }) => text.slice(0, start) + replacement + text.slice(end);

const FILES = {
  js: (code) => code,
  ts: (code) => code,
  py: (code) => code,
  rs: (code) => code,
  go: (code) => `package a\n${code}\n`,
  java: (code) => `class A {\n${code}\n}\n`,
};

/** The change between two pieces of code, each made a whole file of its language. */
export const change = (extension, before, after) => {
  const whole = FILES[extension] ?? FILES.js;
  return read(`src/a.${extension}`, whole(before), whole(after));
};

/** Those on the changed lines. */
export const mutantsOf = async (extension, before, after) =>
  (await change(extension, before, after)).functions.flatMap(({ mutants, isWide }) => (isWide ? [] : mutants));

export const descriptionsOf = async (...given) => (await mutantsOf(...given)).map(({ description }) => description);
