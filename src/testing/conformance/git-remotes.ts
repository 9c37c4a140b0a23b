import assert from 'node:assert/strict';
import * as Effect from 'effect/Effect';
import type * as Scope from 'effect/Scope';
import type { Files } from '../../services/files.ts';
import type { Git, RefUpdate } from '../../services/git.ts';
import type { Project } from '../../services/project.ts';
import { type ConformanceCase, casesOf } from './case.ts';
import { gitBench } from './git.ts';

/** Gives the project's repository an empty remote, and says its address. With `refusal` it takes no push, in these words. */
export type AddRemote = (name: string, refusal?: string) => Effect.Effect<string, unknown, Project | Scope.Scope>;

const ORIGIN = { name: 'origin' };
const [TOPIC, EVIDENCE] = ['refs/heads/topic', 'refs/assay/w/evidence'];

const gitCase = casesOf(gitBench);

export const gitRemotesConformance = (addRemote: AddRemote): ReadonlyArray<ConformanceCase<Git | Files | Project>> => [
  gitCase('lists its remotes', function* ({ git }) {
    assert.deepEqual(yield* git.remotes, []);
    const [upstream, origin] = [yield* addRemote('upstream'), yield* addRemote('origin')];
    assert.deepEqual(yield* git.remotes, [
      { name: 'origin', url: origin, pushUrl: origin },
      { name: 'upstream', url: upstream, pushUrl: upstream },
    ]);
  }),

  gitCase('finds there what it pushed, by exact name or by ID', function* ({ git, seed, commitOn }) {
    const address = { name: yield* addRemote('origin') };
    const base = yield* seed({ a: '1' });
    const next = yield* commitOn(base, { a: '2' });
    const refs = [EVIDENCE, 'refs/heads/refs/heads/topic', 'refs/heads/main'];
    const updates = refs.map((ref) => ({ ref, from: null, to: next }));
    assert.equal(yield* git.push(ORIGIN, updates), true);
    const wanted = [TOPIC, EVIDENCE, 'refs/heads/main', base, '1'.repeat(base.length)];
    assert.deepEqual(yield* git.fetch(address, wanted), [null, next, next, base, null]);
    assert.deepEqual(yield* git.remoteRefs(ORIGIN, 'refs/assay/'), [EVIDENCE]);
    assert.deepEqual(yield* git.resolveAll([EVIDENCE, 'refs/heads/main']), [null, base]);
  }),

  gitCase('pushes all or nothing, and only over what it expects', function* ({ git, seed, commitOn }) {
    yield* addRemote('origin');
    const base = yield* seed({ a: '1' });
    const [ours, theirs] = [yield* commitOn(base, { a: '2' }), yield* commitOn(base, { a: '3' })];
    const over = (from: string | null): ReadonlyArray<RefUpdate> => [
      { ref: EVIDENCE, from: null, to: base },
      { ref: TOPIC, from, to: ours },
    ];
    assert.equal(yield* git.push(ORIGIN, over(base)), false);
    yield* git.push(ORIGIN, [{ ref: TOPIC, from: null, to: theirs }]);
    for (const from of [null, base]) assert.equal(yield* git.push(ORIGIN, over(from)), false);
    assert.deepEqual(yield* git.fetch(ORIGIN, [EVIDENCE, TOPIC]), [null, theirs]);
    // The second time is as after an answer that was lost.
    for (const _ of [1, 2]) assert.equal(yield* git.push(ORIGIN, over(theirs)), true);
    assert.deepEqual(yield* git.fetch(ORIGIN, [EVIDENCE, TOPIC]), [base, ours]);
  }),

  gitCase('lets one of several pushes win', function* ({ git, seed, commitOn }) {
    yield* addRemote('origin');
    const base = yield* seed({ a: '1' });
    const commits = yield* Effect.forEach(['2', '3', '4'], (a) => commitOn(base, { a }));
    const won = yield* Effect.forEach(commits, (to) => git.push(ORIGIN, [{ ref: TOPIC, from: null, to }]), {
      concurrency: 'unbounded',
    });
    assert.deepEqual(
      commits.filter((_, at) => won[at]),
      yield* git.fetch(ORIGIN, [TOPIC]),
    );
  }),

  gitCase('passes a refusal on, and tells an absent remote from an absent ref', function* ({ git, seed }) {
    yield* addRemote('origin', 'topic is protected');
    const updates = [{ ref: TOPIC, from: null, to: yield* seed({ a: '1' }) }];
    const refused = yield* Effect.flip(git.push(ORIGIN, updates));
    assert.equal(refused.code, 'forge_unavailable');
    assert.match(refused.message, /topic is protected/);
    assert.equal((yield* Effect.flip(git.push({ name: 'absent' }, updates))).code, 'forge_unavailable');
    assert.equal((yield* Effect.flip(git.fetch({ name: 'absent' }, [TOPIC]))).code, 'forge_unavailable');
  }),
];
