import * as Effect from 'effect/Effect';
import { expect, it } from 'vitest';
import { runSuite } from '../../../../src/features/learning/adapters/benchmark.ts';
import { benchmarkReply } from '../../../../src/features/learning/commands/benchmark.ts';
import { figuresOf, shortfallsOf, syntheticSuite } from '../../../../src/features/learning/model/benchmark.ts';
import { FIXTURE } from '../../../../src/features/learning/model/benchmark-fixture.ts';

const withoutLatency = (figures) => ({ ...figures, latency_ms: { median: 0, p95: 0 } });

it('meets the defaults on the fixture, and says who labelled it', async () => {
  const { data, text } = await Effect.runPromise(benchmarkReply({ synthetic: false, failUnderDefaults: true }));
  expect(shortfallsOf(withoutLatency(data.benchmark))).toEqual([]);
  expect([data.benchmark.labels, text]).toEqual(['model-labelled', expect.stringContaining('model-labelled')]);
});

it('wants only entries that the fixture has', () => {
  const ids = Object.values(FIXTURE.indexes).flatMap((entries) => entries.map(({ id }) => id));
  expect(FIXTURE.cases.flatMap(({ wanted }) => wanted).filter((id) => !ids.includes(id))).toEqual([]);
});

it('generates one set, and meets the defaults on it', async () => {
  expect(syntheticSuite(50)).toEqual(syntheticSuite(50));
  expect(shortfallsOf(withoutLatency(await Effect.runPromise(runSuite(syntheticSuite(1000)))))).toEqual([]);
});

it('counts recall by entry and wrong injections by prompt, and names each shortfall', () => {
  const figures = figuresOf([
    { prompt: 'a', wanted: ['1', '2', '3'], injected: ['1', '8', '9'], ms: 1 },
    { prompt: 'b', wanted: ['4'], injected: ['4'], ms: 2 },
    { prompt: 'c', wanted: [], injected: [], ms: 3 },
    { prompt: 'd', wanted: [], injected: [], ms: 90 },
  ]);
  expect(figures).toEqual({ recall: 0.5, wrong_injection_rate: 0.25, latency_ms: { median: 2, p95: 90 } });
  expect(shortfallsOf(figures).map(({ message }) => message)).toEqual([
    'Recall is 50.0%, under 80.0%.',
    '25.0% of prompts got a wrong injection, over 10.0%.',
    'The 95th percentile of latency is 90 ms, over 25 ms.',
  ]);
});
