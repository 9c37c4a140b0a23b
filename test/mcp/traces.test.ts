import { expect, it } from 'vitest';
import { DAY_MS } from '../../src/features/sessions/model/trace/turns.ts';
import { listTraces } from '../../src/features/sessions/operations/traces.ts';
import { unlocatedLayer } from '../../src/library/live.ts';
import { scratchHome } from '../features/sessions/fixtures/trace-home.ts';
import { edits, prompt, session, stops, VIOLATION } from '../features/sessions/fixtures/trace-story.ts';
import { served } from './client.ts';

const daysAgo = (days) => Date.now() - days * DAY_MS;

/** Two turns of the server's own project, of which one is old, and one of another. */
function observed() {
  const home = scratchHome();
  home.spool([
    ...session('old', [prompt('Explain sum'), stops()], { fromMs: daysAgo(10) }),
    ...session('new', [prompt('Fix sum'), edits(), stops(VIOLATION)], { fromMs: daysAgo(0.1) }),
    ...session('other', [prompt('Elsewhere'), stops()], { fromMs: daysAgo(0.05), project: 'other-1' }),
  ]);
  const layer = unlocatedLayer(home);
  return { home, serving: served({ layer }, { allow: ['admin'], project: () => layer }) };
}

it("reads the project's own traces, and no other's", async () => {
  const { home, serving } = observed();
  const { call, codes } = await serving;
  expect(await call('traces', { last: 1 })).toMatchObject({ total: 2, traces: [{ session_id: 'new' }] });
  expect((await call('trace', { session_id: 'old' })).trace.prompt.text).toBe('Explain sum');
  expect((await call('trace_summary')).summary).toMatchObject({ traces: 2, violations: { [VIOLATION.code]: 1 } });
  expect((await call('trace_audit')).findings).toMatchObject([{ code: VIOLATION.code }]);

  const [foreign] = (await home.run(listTraces({ everywhere: true, session_id: 'other' }))).traces;
  expect(await codes('trace', { trace_id: foreign.id })).toEqual(['not_found']);
  expect(await codes('traces', { everywhere: true })).toEqual(['invalid_input']);
});

it('prunes old traces, and never those of the last day', async () => {
  const { call, codes } = await observed().serving;
  expect(await codes('prune_traces', { older_than_days: 0 })).toEqual(['invalid_input']);
  expect((await call('prune_traces', { older_than_days: 1, dry_run: true })).traces).toBe(1);
  expect((await call('prune_traces', { older_than_days: 1 })).traces).toBe(1);
  expect((await call('traces')).traces).toMatchObject([{ session_id: 'new' }]);
});
