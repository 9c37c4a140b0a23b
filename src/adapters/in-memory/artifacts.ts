import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { digest } from '../../core/digest.ts';
import { Artifacts } from '../../services/artifacts.ts';

export const inMemoryArtifacts: Layer.Layer<Artifacts> = Layer.sync(Artifacts, () => {
  const texts = new Map<string, string>();
  return Artifacts.of({
    locate: (hash) => `memory:artifacts/${hash}`,
    put: (text) =>
      Effect.sync(() => {
        const hash = digest(text);
        // As UTF-8 on a disk would hold it.
        texts.set(hash, typeof text === 'string' ? text.toWellFormed() : Buffer.from(text).toString());
        return hash;
      }),
    get: (hash) => Effect.sync(() => texts.get(hash) ?? null),
    remove: (hash) => Effect.sync(() => void texts.delete(hash)),
  });
});
