import assert from 'node:assert/strict';
import * as Deferred from 'effect/Deferred';
import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import * as Exit from 'effect/Exit';
import * as Fiber from 'effect/Fiber';
import * as Option from 'effect/Option';
import * as Stream from 'effect/Stream';
import { digest } from '../../core/digest.ts';
import type { AssayError } from '../../core/errors.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Index, type IndexRow } from '../../services/index.ts';
import { Ledger, type LedgerService } from '../../services/ledger.ts';
import { Lock } from '../../services/lock.ts';
import { type ConformanceCase, casesOf } from './case.ts';

const STREAM = 'works/a';

const ledgerCase = casesOf(Ledger);

const textOf = (ledger: LedgerService): Effect.Effect<string, AssayError> => Stream.mkString(ledger.read(STREAM));

const refusal = (effect: Effect.Effect<unknown, AssayError>): Effect.Effect<string, unknown> =>
  Effect.map(Effect.flip(effect), ({ code }) => code);

/** Each case needs an empty store. */
export const ledgerConformance: ReadonlyArray<ConformanceCase<Ledger>> = [
  ledgerCase('reads back what was appended, and nothing from a stream that never was', function* (ledger) {
    assert.equal(yield* textOf(ledger), '');
    assert.deepEqual(yield* ledger.append(STREAM, null, ['one', 'twö']), { setAside: null });
    assert.deepEqual(yield* ledger.append(STREAM, 'twö', ['three']), { setAside: null });
    yield* ledger.append('works/b', null, ['other']);
    assert.equal(yield* textOf(ledger), 'one\ntwö\nthree\n');
    assert.notEqual(ledger.locate(STREAM), ledger.locate('works/b'));
  }),

  ledgerCase('keeps long lines and wide characters whole', function* (ledger) {
    const long = '€😀'.repeat(100_000);
    yield* ledger.append(STREAM, null, ['\ufefffirst', long]);
    yield* ledger.append(STREAM, long, ['last']);
    assert.ok((yield* textOf(ledger)) === `\ufefffirst\n${long}\nlast\n`);
  }),

  ledgerCase('refuses to append after any line but the last, and changes nothing', function* (ledger) {
    assert.equal(yield* refusal(ledger.append(STREAM, 'one', ['x'])), 'ledger_tampered');
    assert.deepEqual(yield* ledger.list('works'), []);
    yield* ledger.replace(STREAM, 'one\ntwo\ntorn');
    for (const after of [null, '', 'one', 'wo', 'one\ntwo', 'torn']) {
      assert.equal(yield* refusal(ledger.append(STREAM, after, ['x'])), 'ledger_tampered');
    }
    assert.equal(yield* textOf(ledger), 'one\ntwo\ntorn');
  }),

  ledgerCase('lets exactly one of several writers follow the same line', function* (ledger) {
    const lines = ['a', 'b', 'c', 'd'];
    const results = yield* Effect.all(
      lines.map((line) => ledger.append(STREAM, null, [line])),
      { concurrency: 'unbounded', mode: 'either' },
    );
    assert.equal(results.filter(Either.isRight).length, 1);
    assert.equal(yield* textOf(ledger), `${lines[results.findIndex(Either.isRight)]}\n`);
  }),

  ledgerCase('sets a torn last line aside, even when it is the only one', function* (ledger) {
    for (const [whole, after] of [['one\n', 'one'] as const, ['', null] as const]) {
      yield* ledger.replace(STREAM, `${whole}{"seq":`);
      assert.notEqual((yield* ledger.append(STREAM, after, ['next'])).setAside, null);
      assert.equal(yield* textOf(ledger), `${whole}next\n`);
    }
  }),

  ledgerCase('replaces a stream, and sets aside what it held', function* (ledger) {
    assert.deepEqual(yield* ledger.replace(STREAM, 'old\n'), { setAside: null });
    assert.notEqual((yield* ledger.replace(STREAM, 'new\n')).setAside, null);
    yield* ledger.append(STREAM, 'new', ['more']);
    assert.equal(yield* textOf(ledger), 'new\nmore\n');
  }),

  ledgerCase('lists the streams of one kind that hold anything, by name', function* (ledger) {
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

  ledgerCase('changes a stamp with the content, and only then', function* (ledger) {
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

  ledgerCase('refuses a name that is no path within the store', function* (ledger) {
    for (const name of ['', 'works/', 'works/..', 'works/./a', 'works/a\0']) {
      const read = Stream.runDrain(ledger.read(name));
      for (const use of [read, ledger.list(name), ledger.append(name, null, ['x']), ledger.replace(name, 'x\n')]) {
        assert.equal(yield* refusal(use), 'invalid_input');
      }
    }
  }),

  ledgerCase('stores nothing when a line holds a line feed', function* (ledger) {
    assert.ok(Exit.isFailure(yield* Effect.exit(ledger.append(STREAM, null, ['fine', 'two\nlines']))));
    assert.equal(yield* textOf(ledger), '');
  }),
];

const artifactsCase = casesOf(Artifacts);

/** Each case needs an empty store. */
export const artifactsConformance: ReadonlyArray<ConformanceCase<Artifacts>> = [
  artifactsCase('gives any text back under its SHA-256', function* (artifacts) {
    assert.equal(yield* artifacts.put('abc'), 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
    for (const text of ['', '\ufeffhéllo\r\n\0', '😀'.repeat(100_000)]) {
      const hash = yield* artifacts.put(text);
      assert.equal(hash, digest(text));
      assert.ok((yield* artifacts.get(hash)) === text);
      assert.ok(artifacts.locate(hash).includes(hash));
    }
  }),

  artifactsCase('stores half of a character as the replacement character', function* (artifacts) {
    const hash = yield* artifacts.put('cut \ud83d');
    assert.equal(hash, digest('cut \ud83d'));
    assert.equal(yield* artifacts.get(hash), 'cut \ufffd');
  }),

  artifactsCase('keeps one copy of a text, and removes only that', function* (artifacts) {
    const [hash, again, other] = yield* Effect.all(
      [artifacts.put('text'), artifacts.put('text'), artifacts.put('other')],
      { concurrency: 'unbounded' },
    );
    assert.equal(again, hash);
    yield* artifacts.remove(hash);
    assert.equal(yield* artifacts.get(hash), null);
    assert.equal(yield* artifacts.get(other), 'other');
  }),

  artifactsCase('finds and removes nothing under an unknown hash, or under what is no hash', function* (artifacts) {
    const kept = yield* artifacts.put('kept');
    for (const hash of [digest('never stored'), '', '..', kept.slice(0, 2)]) {
      assert.equal(yield* artifacts.get(hash), null);
      yield* artifacts.remove(hash);
    }
    assert.equal(yield* artifacts.get(kept), 'kept');
  }),
];

const indexCase = casesOf(Index);

const row = (stream: string, stamp = '1'): IndexRow => ({ stream, stamp, summary: JSON.stringify({ stream, stamp }) });

/** Each case needs an empty store. */
export const indexConformance: ReadonlyArray<ConformanceCase<Index>> = [
  indexCase('starts empty, and stays so when given nothing', function* (index) {
    yield* Effect.all([index.put([]), index.forget([]), index.forget(['works/a'])]);
    assert.deepEqual(yield* index.rows, []);
  }),

  indexCase('keeps the newest row of each stream, sorted', function* (index) {
    yield* index.put([row('works/b'), row('works/a'), row('works/B')]);
    yield* index.put([row('works/a', '2'), row('works/a', '3')]);
    assert.deepEqual(yield* index.rows, [row('works/B'), row('works/a', '3'), row('works/b')]);
  }),

  indexCase('forgets just the named streams, whatever their names hold', function* (index) {
    yield* index.put([row('works/%'), row('works/a'), row(`works/it's "é"; --`)]);
    yield* index.forget(['works/%', 'works/unknown']);
    assert.deepEqual(yield* index.rows, [row('works/a'), row(`works/it's "é"; --`)]);
  }),

  indexCase('takes more rows at once than one SQL statement can', function* (index) {
    const rows = Array.from({ length: 11_000 }, (_, n) => row(`works/${100_000 + n}`));
    yield* index.put(rows);
    yield* index.forget(rows.slice(1, -1).map(({ stream }) => stream));
    assert.deepEqual(yield* index.rows, [rows[0], rows.at(-1)]);
  }),

  indexCase('loses none of several writes at once', function* (index) {
    const rows = ['a', 'b', 'c', 'd'].map((id) => row(`works/${id}`));
    yield* Effect.forEach(rows, (one) => index.put([one]), { concurrency: 'unbounded' });
    assert.deepEqual(yield* index.rows, rows);
  }),
];

const PATIENT_MS = 60_000;

const lockCase = casesOf(Lock);

/** Each case needs an empty store and the real clock. */
export const lockConformance: ReadonlyArray<ConformanceCase<Lock>> = [
  lockCase('names its holder until the scope closes', function* (lock) {
    assert.equal(yield* lock.holder('a'), null);
    const during = yield* Effect.scoped(Effect.zipRight(lock.hold('a', 'the run of x'), lock.holder('a')));
    assert.deepEqual(during, { purpose: 'the run of x', pid: process.pid });
    assert.equal(yield* lock.holder('a'), null);
  }),

  lockCase('refuses a second holder, at once or after a wait, and stays with the first', function* (lock) {
    yield* lock.hold('a', 'the run of x');
    for (const waitMs of [undefined, 30]) {
      const refusal = yield* Effect.flip(Effect.scoped(lock.hold('a', 'another', waitMs)));
      assert.equal(refusal.code, 'checkout_busy');
      assert.ok(refusal.message.includes(`the run of x (process ${process.pid})`));
      assert.equal((yield* lock.holder('a'))?.purpose, 'the run of x');
    }
  }),

  lockCase('takes any text as a name, and keeps names apart', function* (lock) {
    const names = ['', 'a', 'A', 'a/b', '..', 'é\0\n', 'x'.repeat(5_000)];
    for (const name of names) yield* lock.hold(name, `for ${name}`);
    for (const name of names) assert.equal((yield* lock.holder(name))?.purpose, `for ${name}`);
  }),

  lockCase('gives waiters one turn each', function* (lock) {
    let count = 0;
    const increment = Effect.gen(function* () {
      yield* lock.hold('a', 'counting', PATIENT_MS);
      const seen = count;
      yield* Effect.sleep(2);
      count = seen + 1;
    });
    yield* Effect.replicateEffect(Effect.scoped(increment), 8, { concurrency: 'unbounded' });
    assert.equal(count, 8);
  }),

  lockCase('passes a request for release to the present holder, and to no other', function* (lock) {
    const hears = (name: string) => Effect.map(Effect.timeoutOption(lock.releaseAsked(name), 20), Option.isSome);
    assert.equal(yield* lock.askToRelease('a'), false);
    yield* lock.hold('b', 'another');
    yield* Effect.gen(function* () {
      yield* lock.hold('a', 'first');
      assert.equal(yield* hears('a'), false);
      assert.equal(yield* lock.askToRelease('a'), true);
      yield* lock.releaseAsked('a');
      assert.equal((yield* lock.holder('a'))?.purpose, 'first');
    }).pipe(Effect.scoped);
    yield* lock.hold('a', 'second');
    assert.deepEqual([yield* hears('a'), yield* hears('b')], [false, false]);
  }),

  lockCase('is free after its holder fails', function* (lock) {
    yield* Effect.exit(Effect.scoped(Effect.zipRight(lock.hold('a', 'failing'), Effect.dieMessage('on purpose'))));
    assert.equal(yield* lock.holder('a'), null);
  }),

  lockCase('is untouched when a waiter is interrupted, and free when its holder is', function* (lock) {
    const taken = yield* Deferred.make<void>();
    const keep = Effect.all([lock.hold('a', 'first'), Deferred.succeed(taken, undefined), Effect.never]);
    const holder = yield* Effect.fork(Effect.scoped(keep));
    yield* Deferred.await(taken);
    yield* Effect.timeoutOption(Effect.scoped(lock.hold('a', 'second', PATIENT_MS)), 20);
    assert.equal((yield* lock.holder('a'))?.purpose, 'first');
    yield* Fiber.interrupt(holder);
    assert.equal(yield* lock.holder('a'), null);
  }),
];
