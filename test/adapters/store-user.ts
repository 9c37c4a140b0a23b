// Usage: store-user STORE ACTION. Prints the action's result, or its error, as JSON.
import * as Effect from 'effect/Effect';
import * as Layer from 'effect/Layer';
import * as Stream from 'effect/Stream';
import { artifactsLayer } from '../../src/adapters/filesystem/artifacts.ts';
import { ledgerLayer } from '../../src/adapters/filesystem/ledger.ts';
import { indexLayer } from '../../src/adapters/sqlite/index.ts';
import { lockLayer } from '../../src/adapters/sqlite/lock.ts';
import { Artifacts } from '../../src/services/artifacts.ts';
import { Index } from '../../src/services/index.ts';
import { Ledger } from '../../src/services/ledger.ts';
import { Lock } from '../../src/services/lock.ts';
import { Project } from '../../src/services/project.ts';

const [store, action] = process.argv.slice(2);
const LARGE = 'x'.repeat(100_000);

const appendNextNumber = (ledger) =>
  Stream.mkString(ledger.read('works/a')).pipe(
    Effect.map((text) => text.split('\n').at(-2) ?? null),
    Effect.flatMap((last) => ledger.append('works/a', last, [String(Number(last) + 1)])),
    Effect.retry({ while: ({ code }) => code === 'ledger_tampered' }),
  );

const actions = {
  hold: ({ lock }) =>
    Effect.all([lock.hold('a', 'the other run'), Effect.sync(() => console.log('held')), Effect.never]),
  take: ({ lock }) => Effect.as(lock.hold('a', 'the other run'), 'taken'),
  watch: ({ lock }) =>
    Effect.zipRight(
      Effect.tap(lock.holder('a'), () => console.log('watching')),
      Effect.forever(lock.holder('a')),
    ),
  count: ({ ledger }) => Effect.as(Effect.replicateEffect(appendNextNumber(ledger), 25), 'counted'),
  'append-large': ({ ledger }) => ledger.append('works/a', 'one', ['fits', LARGE]),
  'replace-large': ({ ledger }) => ledger.replace('works/a', `${LARGE}\n`),
  'put-large': ({ artifacts }) => artifacts.put(LARGE),
  'index-large': ({ index }) => Effect.as(index.put([{ stream: 'works/large', stamp: '1', summary: LARGE }]), 'done'),
  index: ({ index }) =>
    Effect.forEach([1, 2, 3, 4, 5], (n) => index.put([{ stream: `${process.pid}/${n}`, stamp: '1', summary: '{}' }])),
};

Effect.all({ lock: Lock, ledger: Ledger, artifacts: Artifacts, index: Index }).pipe(
  Effect.flatMap(actions[action]),
  Effect.catchAll(({ code, message }) => Effect.succeed({ code, message })),
  Effect.tap((result) => console.log(JSON.stringify(result))),
  Effect.scoped,
  Effect.provide(Layer.provideMerge(Layer.mergeAll(ledgerLayer, artifactsLayer, indexLayer), lockLayer)),
  Effect.provideService(Project, { checkout: store, directory: '', store, workspace: store }),
  Effect.runPromise,
);
