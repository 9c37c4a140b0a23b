import * as Context from 'effect/Context';
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import { inMemoryLedger, inMemoryLock } from '../../../adapters/in-memory/store.ts';
import { Ledger } from '../../../services/ledger.ts';
import { Lock } from '../../../services/lock.ts';
import { SALT_CHARS } from '../operations/collection.ts';
import { Knowledge, Reflector } from '../operations/services.ts';
import { recallInMemory } from './search-index.ts';

const NO_MODEL = 'This world has no model.';

/** Memories and skills that never reach a disk. With no model, the rules do all the learning. */
export const inMemoryLearning: Layer.Layer<Knowledge | Reflector> = Layer.map(
  Layer.fresh(Layer.merge(inMemoryLedger, inMemoryLock)),
  (built) => {
    let salts = 0;
    return Context.make(Knowledge, {
      ledger: Context.get(built, Ledger),
      lock: Context.get(built, Lock),
      recall: recallInMemory(),
      newSalt: () => String(salts++).padStart(SALT_CHARS, '0'),
      refuseLinks: Effect.void,
      prepare: Effect.void,
    }).pipe(
      Context.add(Reflector, {
        obstacle: () => Effect.succeed(NO_MODEL),
        reflect: () => Effect.succeed({ answer: null, failure: NO_MODEL, tokens: 0 }),
      }),
    );
  },
);
