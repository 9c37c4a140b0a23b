import assert from 'node:assert/strict';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Exit from 'effect/Exit';
import * as Stream from 'effect/Stream';
import type { AssayError } from '../../core/errors.ts';
import { Ledger, type LedgerService } from '../../services/ledger.ts';
import type { ConformanceCase } from './case.ts';

const STREAM = 'works/a';

const ledgerCase = (
  name: string,
  run: (ledger: LedgerService) => Effect.Effect<void, unknown>,
): ConformanceCase<Ledger> => ({ name, run: Effect.flatMap(Ledger, run) });

const textOf = (ledger: LedgerService): Effect.Effect<string, AssayError> => Stream.mkString(ledger.read(STREAM));

const refusal = (effect: Effect.Effect<unknown, AssayError>): Effect.Effect<string, unknown> =>
  Effect.map(Effect.flip(effect), ({ code }) => code);

/** Each case needs an empty store. */
export const ledgerConformance: ReadonlyArray<ConformanceCase<Ledger>> = [
  ledgerCase('reads back what was appended, and nothing from a stream that never was', (ledger) =>
    Effect.gen(function* () {
      assert.equal(yield* textOf(ledger), '');
      assert.deepEqual(yield* ledger.append(STREAM, null, ['one', 'twö']), { setAside: null });
      assert.deepEqual(yield* ledger.append(STREAM, 'twö', ['three']), { setAside: null });
      yield* ledger.append('works/b', null, ['other']);
      assert.equal(yield* textOf(ledger), 'one\ntwö\nthree\n');
      assert.notEqual(ledger.locate(STREAM), ledger.locate('works/b'));
    }),
  ),

  ledgerCase('keeps long lines and wide characters whole', (ledger) =>
    Effect.gen(function* () {
      const long = '€😀'.repeat(100_000);
      yield* ledger.append(STREAM, null, ['\ufefffirst', long]);
      yield* ledger.append(STREAM, long, ['last']);
      assert.ok((yield* textOf(ledger)) === `\ufefffirst\n${long}\nlast\n`);
    }),
  ),

  ledgerCase('refuses to append after any line but the last, and changes nothing', (ledger) =>
    Effect.gen(function* () {
      assert.equal(yield* refusal(ledger.append(STREAM, 'one', ['x'])), 'ledger_tampered');
      assert.deepEqual(yield* ledger.list('works'), []);
      yield* ledger.replace(STREAM, 'one\ntwo\ntorn');
      for (const after of [null, '', 'one', 'wo', 'one\ntwo', 'torn']) {
        assert.equal(yield* refusal(ledger.append(STREAM, after, ['x'])), 'ledger_tampered');
      }
      assert.equal(yield* textOf(ledger), 'one\ntwo\ntorn');
    }),
  ),

  ledgerCase('lets exactly one of several writers follow the same line', (ledger) =>
    Effect.gen(function* () {
      const lines = ['a', 'b', 'c', 'd'];
      const results = yield* Effect.all(
        lines.map((line) => ledger.append(STREAM, null, [line])),
        { concurrency: 'unbounded', mode: 'either' },
      );
      assert.equal(results.filter(Either.isRight).length, 1);
      assert.equal(yield* textOf(ledger), `${lines[results.findIndex(Either.isRight)]}\n`);
    }),
  ),

  ledgerCase('sets a torn last line aside, even when it is the only one', (ledger) =>
    Effect.gen(function* () {
      for (const [whole, after] of [['one\n', 'one'] as const, ['', null] as const]) {
        yield* ledger.replace(STREAM, `${whole}{"seq":`);
        assert.notEqual((yield* ledger.append(STREAM, after, ['next'])).setAside, null);
        assert.equal(yield* textOf(ledger), `${whole}next\n`);
      }
    }),
  ),

  ledgerCase('replaces a stream, and sets aside what it held', (ledger) =>
    Effect.gen(function* () {
      assert.deepEqual(yield* ledger.replace(STREAM, 'old\n'), { setAside: null });
      assert.notEqual((yield* ledger.replace(STREAM, 'new\n')).setAside, null);
      yield* ledger.append(STREAM, 'new', ['more']);
      assert.equal(yield* textOf(ledger), 'new\nmore\n');
    }),
  ),

  ledgerCase('lists the streams of one kind that hold anything, by name', (ledger) =>
    Effect.gen(function* () {
      for (const stream of ['works/b', 'works/a', 'works/a/below', 'works-old/c']) {
        yield* ledger.append(stream, null, ['line']);
      }
      yield* ledger.append('works/empty', null, []);
      assert.deepEqual(
        (yield* ledger.list('works')).map(({ stream }) => stream),
        ['works/a', 'works/b'],
      );
      assert.deepEqual(yield* ledger.list('campaigns'), []);
    }),
  ),

  ledgerCase('changes a stamp with the content, and only then', (ledger) =>
    Effect.gen(function* () {
      const stamp = Effect.map(ledger.list('works'), ([first]) => first?.stamp);
      yield* ledger.append(STREAM, null, ['one']);
      const first = yield* stamp;
      yield* textOf(ledger);
      yield* ledger.append('works/b', null, ['other']);
      assert.equal(yield* stamp, first);
      yield* ledger.replace(STREAM, 'uno\n');
      const second = yield* stamp;
      yield* ledger.append(STREAM, 'uno', ['due']);
      assert.equal(new Set([first, second, yield* stamp]).size, 3);
    }),
  ),

  ledgerCase('refuses a name that is no path within the store', (ledger) =>
    Effect.gen(function* () {
      for (const name of ['', 'works/', 'works/..', 'works/./a', 'works/a\0']) {
        const read = Stream.runDrain(ledger.read(name));
        for (const use of [read, ledger.list(name), ledger.append(name, null, ['x']), ledger.replace(name, 'x\n')]) {
          assert.equal(yield* refusal(use), 'invalid_input');
        }
      }
    }),
  ),

  ledgerCase('stores nothing when a line holds a line feed', (ledger) =>
    Effect.gen(function* () {
      assert.ok(Exit.isFailure(yield* Effect.exit(ledger.append(STREAM, null, ['fine', 'two\nlines']))));
      assert.equal(yield* textOf(ledger), '');
    }),
  ),
];
