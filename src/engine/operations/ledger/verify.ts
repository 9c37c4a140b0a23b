import * as Effect from 'effect/Effect';
import { digest } from '../../../core/digest.ts';
import { evidenceFiles } from '../../../core/dossier/review.ts';
import { type Issue, issue } from '../../../core/issue.ts';
import { withLineFeeds } from '../../../core/ledger/chain.ts';
import { artifactsOf, type Violation } from '../../../core/ledger/format.ts';
import { newAudit } from '../../../core/streams/audit.ts';
import {
  exportedArtifact,
  exportedLedger,
  type LedgerContents,
  type Manifest,
} from '../../../core/streams/contents.ts';
import { labelOf, type StreamName, WORK_STREAMS } from '../../../core/streams/names.ts';
import { plural } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import { artifactsIn } from '../../../core/work/events.ts';
import { isFinished, type Work } from '../../../core/work/state.ts';
import { Artifacts } from '../../../services/artifacts.ts';
import { Files } from '../../../services/files.ts';
import { readText } from '../../files.ts';
import { soundnessOf, tornLine } from '../../ledger/copies.ts';
import { readFolded } from '../../ledger/history.ts';
import {
  knownStreams,
  type OnDisk,
  readLedgerFile,
  readManifest,
  readStream,
  streamLabelled,
  TAKE_AGAIN,
  userStreams,
} from '../../ledger/streams.ts';
import type { Program } from '../../program.ts';
import { dossierTexts, storedText } from '../../repository/facts.ts';

export interface ArtifactCount {
  readonly intact: number;
  /** Pruned, withheld from an export, made in another clone, or lost. */
  readonly absent: number;
  readonly corrupt: number;
}

/** What a ledger says of stored texts. */
export interface ArtifactReferences extends StreamName {
  readonly named: ReadonlyArray<string>;
  /** Only for a work whose ledger is live. */
  readonly work?: Work;
  readonly firstPrompt?: string;
}

/** What an open work cannot do without. Where it was not run here, its dossier serves as the store. */
const lostEvidence = (
  { work, firstPrompt }: ArtifactReferences,
  absent: ReadonlySet<string>,
): Program<ReadonlyArray<Issue>> =>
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
      if (!(isLog && ranHere) && (yield* storedText(work, hash)) !== null) continue;
      const remedy = isLog ? `check ${work.id}` : `amend ${work.id} --brief FILE --contract FILE`;
      issues.push(lost(`its stored ${name}`, remedy));
    }
    if (ranHere && absent.has(work.spec.held_out ?? '')) {
      issues.push(lost('its held-out checks', `amend ${work.id} --contract FILE --held-out DIR`));
    }
    return issues;
  });

/** Hashes every stored text that a ledger names. */
const checkArtifacts = (
  naming: ArtifactReferences,
): Program<{ readonly artifacts: ArtifactCount; readonly issues: ReadonlyArray<Issue> }> =>
  Effect.gen(function* () {
    const store = yield* Artifacts;
    const { named } = naming;
    // Not `Effect.filter`, whose time grows with the square of what it keeps.
    const unread: string[] = [];
    for (const hash of named) if ((yield* store.get(hash)) === null) unread.push(hash);
    const onDisk = yield* Files.inspect(unread.map(store.locate));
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

export interface LedgerCheck {
  readonly id: string;
  readonly events: number;
  /** The hash of the last line. */
  readonly head: string | null;
  readonly violations: ReadonlyArray<Violation>;
  /** `null` where none were looked for: the ledger is unreadable, or a file on its own. */
  readonly artifacts: ArtifactCount | null;
  readonly issues: ReadonlyArray<Issue>;
  readonly warnings: ReadonlyArray<Issue>;
}

const unread = (id: string, issues: ReadonlyArray<Issue>): LedgerCheck => ({
  id,
  events: 0,
  head: null,
  violations: [],
  artifacts: null,
  issues,
  warnings: [],
});

function checkOf(
  ledger: StreamName & Pick<LedgerContents, 'file' | 'head'>,
  violations: ReadonlyArray<Violation>,
): LedgerCheck {
  const { file, head } = ledger;
  const issues = violations.map(({ invariant, seq, message }) =>
    issue(
      'ledger_corrupt',
      `${file}: line ${seq} breaks the "${invariant}" invariant. ${message}`,
      'The chain is whole, so no repair applies. Either the ledger was rewritten, or Assay is at fault: please report it.',
    ),
  );
  return { ...unread(labelOf(ledger), issues), events: head.seq, head: head.hash, violations };
}

const audit = (contents: LedgerContents): LedgerCheck => checkOf(contents, contents.kind.violations(contents.events));

const withArtifacts = (check: LedgerCheck, naming: ArtifactReferences): Program<LedgerCheck> =>
  Effect.map(checkArtifacts(naming), ({ artifacts, issues }) => ({
    ...check,
    artifacts,
    issues: [...check.issues, ...issues],
  }));

const checkSmallStream = (name: StreamName): Program<LedgerCheck> =>
  Effect.flatMap(readStream(name), (stored) =>
    withArtifacts(
      { ...audit(stored), warnings: stored.torn ? [tornLine(stored)] : [] },
      { ...name, named: artifactsOf(name.kind, stored.events).map(({ hash }) => hash) },
    ),
  );

/** In one reading, which keeps no event. */
const checkWork = (name: StreamName): Program<LedgerCheck> =>
  Effect.gen(function* () {
    const [brokenBy, named] = [newAudit(), new Set<string>()];
    const violations: Violation[] = [];
    let firstPrompt: string | undefined;
    const { folded, issues, warnings } = yield* soundnessOf(name.id, (event) => {
      for (const violation of brokenBy(event)) violations.push(violation);
      for (const { hash } of artifactsIn(event)) named.add(hash);
      if (!firstPrompt && 'prompt' in event.data) firstPrompt = event.data.prompt;
    });
    if (!folded) return { ...unread(name.id, issues), warnings };
    const naming = { ...name, named: [...named], firstPrompt, ...(folded.live && { work: folded.work }) };
    const check = yield* withArtifacts(checkOf({ ...name, ...folded }, violations), naming);
    return { ...check, issues: [...issues, ...check.issues], warnings };
  });

const checkStream = (name: StreamName): Program<LedgerCheck> =>
  Effect.catchTag((name.kind === WORK_STREAMS ? checkWork : checkSmallStream)(name), 'LedgerDamaged', ({ issues }) =>
    Effect.succeed(unread(labelOf(name), issues)),
  );

/** Checks the chain, events, copies, invariants and artifacts of one ledger, or of all the project's and the user's. */
export const verifyLedgers = (id?: string): Program<ReadonlyArray<LedgerCheck>> =>
  Effect.gen(function* () {
    if (id === undefined)
      return yield* Effect.forEach([...(yield* knownStreams), ...(yield* userStreams)], checkStream);
    const name = yield* streamLabelled(id);
    const check = yield* checkStream(name);
    // This says that there is no such work.
    if (!check.events && !check.issues.length) yield* readFolded(name.id);
    return [check];
  });

const checkExported = (folder: string, listed: Manifest['ledgers'][number]): OnDisk<LedgerCheck> =>
  Effect.gen(function* () {
    const contents = yield* readLedgerFile(joinPath(folder, exportedLedger(listed.stream)));
    const check = audit(contents);
    const issues = [...check.issues];
    if (check.head !== listed.head || contents.torn) {
      const message = `${contents.file} does not end as it did when its ${plural(listed.events, 'event')} were exported.`;
      issues.push(issue('ledger_corrupt', message, TAKE_AGAIN));
    }
    let [intact, corrupt] = [0, 0];
    for (const hash of listed.artifacts) {
      const file = joinPath(folder, exportedArtifact(hash));
      const text = yield* readText(file);
      if (text !== null && (digest(text) === hash || digest(withLineFeeds(text)) === hash)) {
        intact++;
        continue;
      }
      if (text !== null) corrupt++;
      issues.push(
        issue('artifact_missing', `${file} ${text === null ? 'is gone' : 'does not match its hash'}.`, TAKE_AGAIN),
      );
    }
    const absent = Math.max(0, artifactsOf(contents.kind, contents.events).length - intact - corrupt);
    return { ...check, issues, artifacts: { intact, absent, corrupt } };
  }).pipe(
    Effect.catchAll(({ code, message, issues }) =>
      Effect.succeed(
        unread(listed.stream, code === 'not_found' ? [issue('ledger_corrupt', message, TAKE_AGAIN)] : issues),
      ),
    ),
  );

/** Checks an `events.jsonl`, the one in a folder, or an export with its artifacts. The path is absolute. */
export const verifyLedgersAt = (path: string): OnDisk<ReadonlyArray<LedgerCheck>> =>
  Effect.gen(function* () {
    const manifest = yield* readManifest(path);
    if (manifest) return yield* Effect.forEach(manifest.ledgers, (listed) => checkExported(path, listed));
    const contents = yield* readLedgerFile(path);
    const hint = 'If the line is whole, it only lacks its line end.';
    return [{ ...audit(contents), warnings: contents.torn ? [tornLine(contents, hint)] : [] }];
  }).pipe(Effect.catchTag('LedgerDamaged', ({ issues }) => Effect.succeed([unread(path, issues)])));
