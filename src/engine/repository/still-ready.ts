// Asking the gate about a work starts several gits, which a list of many ready works cannot afford each time.
import * as Effect from 'effect/Effect';
import * as Schema from 'effect/Schema';
import { evidenceFiles } from '../../core/dossier/review.ts';
import type { GateFacts } from '../../core/work/gate.ts';
import type { Work } from '../../core/work/state.ts';
import type { WorkSummary } from '../../core/work/status.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import { Git } from '../../services/git.ts';
import type { Program } from '../program.ts';
import { editedSinceCommit } from './facts.ts';
import { branchRef } from './refs.ts';

/** All that the gate's facts rest on, apart from a checkout of the branch. */
export const Footing = Schema.Struct({
  tip: Schema.String,
  /** The stored logs, each with its file's stamp. */
  logs: Schema.Array(Schema.Struct({ hash: Schema.String, stamp: Schema.String })),
});
export type Footing = typeof Footing.Type;

const stampsOf = (hashes: ReadonlyArray<string>): Program<ReadonlyArray<string | undefined>> =>
  Effect.gen(function* () {
    const found = yield* (yield* Files).inspect(hashes.map((yield* Artifacts).locate));
    return found.map((info) => info?.stamp);
  });

/** `null` if the branch or a log is not in its usual place. */
export const footingOf = (work: Work): Program<Footing | null> =>
  Effect.gen(function* () {
    const tip = yield* (yield* Git).resolve(branchRef(work.branch));
    const hashes = evidenceFiles(work).map(({ hash }) => hash);
    const logs = (yield* stampsOf(hashes)).flatMap((stamp, at) => (stamp ? { hash: hashes[at] ?? '', stamp } : []));
    return tip && logs.length === hashes.length ? { tip, logs } : null;
  });

/** Those of the works whose branch and logs are as they were. */
export const unmoved = <A extends { readonly summary: WorkSummary; readonly footing?: Footing }>(
  works: ReadonlyArray<A>,
): Program<ReadonlyArray<A>> =>
  Effect.gen(function* () {
    if (!works.length) return [];
    const git = yield* Git;
    const tips = yield* Effect.forEach(works, ({ summary, footing }) =>
      footing ? git.resolve(branchRef(summary.branch)) : Effect.succeed(null),
    );
    const hashes = works.flatMap(({ footing }) => footing?.logs.map(({ hash }) => hash) ?? []);
    const stamps = new Map((yield* stampsOf(hashes)).map((stamp, at) => [hashes[at], stamp]));
    return works.filter(
      ({ footing }, at) =>
        footing?.tip === tips[at] && footing?.logs.every(({ hash, stamp }) => stamps.get(hash) === stamp),
    );
  });

/** `gateFacts`, for a work that was found ready on this footing and has not moved. */
export const factsOn = (work: Work, { tip }: Footing): Program<GateFacts> =>
  Effect.map(editedSinceCommit(work, tip), (uncommitted) => ({
    tipTree: work.candidate?.tree ?? null,
    uncommitted,
    missingArtifacts: [],
  }));
