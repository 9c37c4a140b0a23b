import * as Effect from 'effect/Effect';
import { evidenceFiles } from '../../core/dossier/review.ts';
import { type Issue, issue } from '../../core/issue.ts';
import { labelOf, type StreamName } from '../../core/streams.ts';
import { presetOf } from '../../core/work/preset.ts';
import { isFinished, type Work } from '../../core/work/state.ts';
import { Artifacts } from '../../services/artifacts.ts';
import { Files } from '../../services/files.ts';
import type { Program } from '../program.ts';
import { storedText } from '../repository/stored.ts';

export interface ArtifactCount {
  readonly intact: number;
  /** Pruned, withheld from an export, made in another clone, or lost. */
  readonly absent: number;
  readonly corrupt: number;
}

/** What a ledger says of stored texts. */
export interface Naming extends StreamName {
  readonly named: ReadonlyArray<string>;
  /** Only for a work whose ledger is live. */
  readonly work?: Work;
  readonly firstPrompt?: string;
}

/** The artifacts that a dossier also holds, by their names in it. */
export const dossierTexts = (work: Work): ReadonlyArray<{ readonly name: string; readonly hash: string }> => [
  { name: presetOf(work.spec).brief, hash: work.spec.texts.brief },
  { name: presetOf(work.spec).contract, hash: work.spec.texts.contract },
  ...evidenceFiles(work),
];

/** What an open work cannot do without. Where it was not run here, its dossier stands in for the store. */
const lostEvidence = ({ work, firstPrompt }: Naming, absent: ReadonlySet<string>): Program<ReadonlyArray<Issue>> =>
  Effect.gen(function* () {
    if (!work || isFinished(work)) return [];
    // Prompts travel with no dossier, so the first one tells where the work began to run.
    const ranHere = firstPrompt !== undefined && !absent.has(firstPrompt);
    const logs = evidenceFiles(work).map(({ hash }) => hash);
    const lost = (what: string, command: string): Issue =>
      issue('artifact_missing', `${work.id} has lost ${what}.`, `Run \`assay work ${command}\`.`);
    const issues: Issue[] = [];
    for (const { name, hash } of dossierTexts(work).filter(({ hash }) => absent.has(hash))) {
      const isLog = logs.includes(hash);
      if (!(isLog && ranHere) && (yield* storedText(work, name, hash)) !== null) continue;
      const remedy = isLog ? `check ${work.id}` : `amend ${work.id} --brief FILE --contract FILE`;
      issues.push(lost(`its stored ${name}`, remedy));
    }
    if (ranHere && absent.has(work.spec.held_out ?? '')) {
      issues.push(lost('its held-out checks', `amend ${work.id} --contract FILE --held-out DIR`));
    }
    return issues;
  });

/** Hashes every stored text that a ledger names. */
export const checkArtifacts = (
  naming: Naming,
): Program<{ readonly artifacts: ArtifactCount; readonly issues: ReadonlyArray<Issue> }> =>
  Effect.gen(function* () {
    const store = yield* Artifacts;
    const { named } = naming;
    // Not `Effect.filter`, whose time grows with the square of what it keeps.
    const unread: string[] = [];
    for (const hash of named) if ((yield* store.get(hash)) === null) unread.push(hash);
    const onDisk = yield* (yield* Files).inspect(unread.map(store.locate));
    const corrupt = unread.filter((_, at) => onDisk[at]);
    const absent = new Set(unread.filter((_, at) => !onDisk[at]));
    const spoiled = corrupt.map((hash) =>
      issue(
        'artifact_missing',
        `${store.locate(hash)}, an artifact of ${labelOf(naming)}, no longer matches its hash.`,
        'Restore or delete it. `assay ledger verify` then says whether anything must be made again.',
      ),
    );
    return {
      artifacts: { intact: named.length - unread.length, absent: absent.size, corrupt: corrupt.length },
      issues: [...spoiled, ...(yield* lostEvidence(naming, absent))],
    };
  });
