// A worker that asks one question in the home that its environment names, and prints why it had no answer.
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { ask } from '../../../../src/features/learning/operations/ask.ts';
import { unlocatedLayer } from '../../../../src/library/live.ts';

const asking = ask({ purpose: 'test', prompt: 'Well?', answer: Schema.Struct({ ok: Schema.Boolean }) });
const { reason } = await Effect.runPromise(Effect.provide(asking, unlocatedLayer({ env: process.env })));
console.log(reason);
