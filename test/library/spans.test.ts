import * as assay from 'assay-harness';
import { createWorld } from 'assay-harness/testing';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Option from 'effect/Option';
import * as Stream from 'effect/Stream';
import { expect, it } from 'vitest';
import * as operations from '../../src/library/operations.ts';
import { call } from '../commands/fixtures/call.ts';
import { toy } from '../commands/fixtures/toy.ts';
import { project } from '../e2e/project.ts';
import { created } from '../engine/story.ts';
import { served } from '../mcp/client.ts';

/** Effect's own tracer, and the spans that it has opened. */
function recording() {
  const [spans, own] = [[], Effect.runSync(Effect.tracer)];
  const span = (...args) => spans[spans.push(own.span(...args)) - 1];
  const layer = Layer.setTracer({ ...own, span });
  const pathOf = ({ name, parent }) => [...Option.toArray(parent).map(pathOf), name].join(' > ');
  return { layer, spans, paths: () => spans.map(pathOf) };
}

/** Takes any place among an operation's arguments. Most refuse it, which ends their span as well. */
const ANYTHING = {};
const EXPORTED = { ...assay };

it('each exported operation opens a span of its name, under the span of its caller, and ends it', async () => {
  const world = await createWorld({ files: { 'a.txt': '' } });
  for (const name of Object.keys(operations)) {
    const { layer, spans, paths } = recording();
    const made = typeof EXPORTED[name] === 'function' ? EXPORTED[name](ANYTHING, ANYTHING, ANYTHING) : EXPORTED[name];
    const program = Effect.isEffect(made) ? made : Stream.runDrain(made);
    await world.run(program.pipe(Effect.withSpan('caller'), Effect.exit, Effect.provide(layer)));
    expect([paths(), spans.at(-1).status._tag]).toEqual([['caller', `caller > ${name}`], 'Ended']);
  }
});

it("the doctor's spans nest", async (context) => {
  const { root, env } = project(context);
  const { layer, paths } = recording();
  const both = [assay.diagnoseHere({ root, env }, { topic: 'platform' }), assay.diagnoseRegistered({ root, env })];
  await Effect.runPromise(Effect.provide(Effect.all(both), layer));
  expect(paths()).toEqual(['diagnoseHere', 'diagnoseHere > diagnoseHost', 'diagnoseRegistered']);
});

it('a command and a tool each open a span of their name', async () => {
  const { layer, paths } = recording();
  await call('work show a', { cli: { ...toy, layer: (root) => Layer.merge(toy.layer(root), layer) } });
  const world = await created();
  await (await served(world, { project: () => Layer.merge(world.layer, layer) })).call('status');
  expect(paths()).toEqual(['assay work show', 'assay_status']);
});
