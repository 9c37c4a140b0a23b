import type { Format } from './format.ts';
import { go } from './formats/go.ts';
import { goJson } from './formats/go-json.ts';
import { nodeSpec } from './formats/node-spec.ts';
import { pytest } from './formats/pytest.ts';
import { tap } from './formats/tap.ts';

/** Every kind of output that is read. The first to know a line takes it. */
export const FORMATS: ReadonlyArray<Format> = [pytest, goJson, go, nodeSpec, tap];
