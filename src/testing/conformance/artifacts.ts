import assert from 'node:assert/strict';
import * as Effect from 'effect/Effect';
import { digest } from '../../core/digest.ts';
import { Artifacts, type ArtifactsService } from '../../services/artifacts.ts';
import type { ConformanceCase } from './case.ts';

const artifactsCase = (
  name: string,
  run: (artifacts: ArtifactsService) => Effect.Effect<void, unknown>,
): ConformanceCase<Artifacts> => ({ name, run: Effect.flatMap(Artifacts, run) });

/** Each case needs an empty store. */
export const artifactsConformance: ReadonlyArray<ConformanceCase<Artifacts>> = [
  artifactsCase('gives any text back under its SHA-256', (artifacts) =>
    Effect.gen(function* () {
      assert.equal(yield* artifacts.put('abc'), 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad');
      for (const text of ['', '\ufeffhéllo\r\n\0', '😀'.repeat(100_000)]) {
        const hash = yield* artifacts.put(text);
        assert.equal(hash, digest(text));
        assert.ok((yield* artifacts.get(hash)) === text);
        assert.ok(artifacts.locate(hash).includes(hash));
      }
    }),
  ),

  artifactsCase('stores half of a character as the replacement character', (artifacts) =>
    Effect.gen(function* () {
      const hash = yield* artifacts.put('cut \ud83d');
      assert.equal(hash, digest('cut \ud83d'));
      assert.equal(yield* artifacts.get(hash), 'cut \ufffd');
    }),
  ),

  artifactsCase('keeps one copy of a text, and removes only that', (artifacts) =>
    Effect.gen(function* () {
      const [hash, again, other] = yield* Effect.all(
        [artifacts.put('text'), artifacts.put('text'), artifacts.put('other')],
        { concurrency: 'unbounded' },
      );
      assert.equal(again, hash);
      yield* artifacts.remove(hash);
      assert.equal(yield* artifacts.get(hash), null);
      assert.equal(yield* artifacts.get(other), 'other');
    }),
  ),

  artifactsCase('finds and removes nothing under an unknown hash, or under what is no hash', (artifacts) =>
    Effect.gen(function* () {
      const kept = yield* artifacts.put('kept');
      for (const hash of [digest('never stored'), '', '..', kept.slice(0, 2)]) {
        assert.equal(yield* artifacts.get(hash), null);
        yield* artifacts.remove(hash);
      }
      assert.equal(yield* artifacts.get(kept), 'kept');
    }),
  ),
];
