import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import type * as Scope from 'effect/Scope';
import { type AssayError, errorOf } from '../core/errors.ts';
import type { Issue } from '../core/issue.ts';
import type { Agent } from '../services/agent.ts';
import type { Artifacts } from '../services/artifacts.ts';
import type { Files } from '../services/files.ts';
import type { Git } from '../services/git.ts';
import type { Home, HomeDisk } from '../services/home.ts';
import type { Host } from '../services/host.ts';
import type { Index } from '../services/index.ts';
import type { Ledger } from '../services/ledger.ts';
import type { Lock } from '../services/lock.ts';
import type { Project } from '../services/project.ts';
import type { Runner } from '../services/runner.ts';
import type { Sandbox } from '../services/sandbox.ts';
import type { Webhook } from '../services/webhook.ts';
import type { Features } from './feature.ts';

/**
 * A feature with services of its own adds them here, with `declare module`. Any program may reach them through
 * `Features`, so no layer of all the services compiles without them.
 */
// biome-ignore lint/suspicious/noEmptyInterface: features fill it
export interface FeatureServices {}

export type Services =
  | Agent
  | Artifacts
  | Features
  | Files
  | Git
  | Home
  | HomeDisk
  | Host
  | Index
  | Ledger
  | Lock
  | Project
  | Runner
  | Sandbox
  | Webhook
  | FeatureServices[keyof FeatureServices];

export type Program<A> = Effect.Effect<A, AssayError, Services>;

/** Holds a lock, or something else that is given back when the scope closes. */
export type Scoped<A> = Effect.Effect<A, AssayError, Services | Scope.Scope>;

export const refuseIf = (issues: ReadonlyArray<Issue>): Effect.Effect<void, AssayError> =>
  issues.length ? Effect.fail(errorOf(issues)) : Effect.void;

export const orRefuse = <A>(result: Either.Either<A, ReadonlyArray<Issue>>): Effect.Effect<A, AssayError> =>
  Either.mapLeft(result, errorOf);

/** All that `find` gives for each item in turn, as one list. */
export const collect = <Item, Found, E, R>(
  items: Iterable<Item>,
  find: (item: Item) => Effect.Effect<ReadonlyArray<Found>, E, R>,
): Effect.Effect<Found[], E, R> => Effect.map(Effect.forEach(items, find), (found) => found.flat());

const LONGEST_SLEEP_MS = 60_000;

/** Sleeps for part of a long wait. Timers stand still while a laptop sleeps, so the caller looks at the clock again. */
export const sleepPart = (leftMs: number): Effect.Effect<void> => Effect.sleep(Math.min(leftMs, LONGEST_SLEEP_MS));
