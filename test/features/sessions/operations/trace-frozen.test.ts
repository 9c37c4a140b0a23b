// This home stands for what users have stored. If it fails to open, fix the code; never the sample.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { StoredObservation } from '../../../../src/features/sessions/model/hook/schema.ts';
import { exportTraces } from '../../../../src/features/sessions/operations/traces.ts';
import { scratchHome } from '../fixtures/trace-home.ts';

const SAMPLE = join(import.meta.dirname, '../fixtures/trace-frozen/v1');

it('opens version 1 whole, and finds every type of observation in it', async () => {
  const home = scratchHome();
  fs.cpSync(SAMPLE, home.folder, { recursive: true });
  const stored = home.files().flatMap((path) => {
    const content = fs.readFileSync(join(SAMPLE, path), 'utf8');
    return (path.endsWith('.jsonl') ? content.trim().split('\n') : [content]).map((line) => JSON.parse(line));
  });
  const { traces, warnings } = await home.run(exportTraces({ everywhere: true }));
  expect(warnings).toEqual([]);
  expect(traces.flatMap(({ events }) => events)).toEqual(stored.sort((a, b) => (a.id < b.id ? -1 : 1)));
  expect(traces.map(({ id, status, tool_calls }) => `${id} ${status} ${tool_calls}`)).toMatchInlineSnapshot(`
    [
      "5fb14f649537 completed 4",
      "fd008b6d5215 completed 2",
      "0986303f2daf failed 0",
      "b4ba2c0f79a3 completed 0",
    ]
  `);
  const types = StoredObservation.members.map(({ fields }) => fields.type.literals[0]);
  expect(new Set(stored.map(({ type }) => type))).toEqual(new Set(types));
});
