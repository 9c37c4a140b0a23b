import type { Format } from './format.ts';
import { bun } from './formats/bun.ts';
import { cargo } from './formats/cargo.ts';
import { deno } from './formats/deno.ts';
import { go } from './formats/go.ts';
import { goJson } from './formats/go-json.ts';
import { jest } from './formats/jest.ts';
import { mocha } from './formats/mocha.ts';
import { nextest } from './formats/nextest.ts';
import { nodeSpec } from './formats/node-spec.ts';
import { pytest } from './formats/pytest.ts';
import { surefire } from './formats/surefire.ts';
import { tap } from './formats/tap.ts';
import { unittest } from './formats/unittest.ts';
import { vitest } from './formats/vitest.ts';

/** Every kind of output that is read. The first to know a line takes it. */
export const FORMATS: ReadonlyArray<Format> = [
  pytest,
  unittest,
  goJson,
  go,
  nextest,
  cargo,
  deno,
  bun,
  surefire,
  vitest,
  jest,
  mocha,
  nodeSpec,
  tap,
];
