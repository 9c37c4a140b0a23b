import { resolve } from 'node:path';
import * as Effect from 'effect/Effect';
import type { AssayError } from '../core/errors.ts';
import { plural, timeOf } from '../core/text.ts';
import { narrate } from '../core/work/narrate.ts';
import type { Moment } from '../core/work/replay.ts';
import type { OnDisk } from '../engine/ledger/streams.ts';
import { exportLedgers } from '../engine/operations/ledger/export.ts';
import { type Repair, repairLedger, repairLedgers } from '../engine/operations/ledger/repair.ts';
import {
  type LedgerListing,
  ledgerStatus,
  listRuns,
  replayLedger,
  replayLedgerAt,
  showLedger,
  showLedgerAt,
} from '../engine/operations/ledger/show.ts';
import { type LedgerCheck, verifyLedgers, verifyLedgersAt } from '../engine/operations/ledger/verify.ts';
import { rebuildIndex } from '../engine/operations/work/list.ts';
import type { Program, Services } from '../engine/program.ts';
import { Files } from '../services/files.ts';
import { arg, type Command, command, flag, type Reply } from './frame/command.ts';
import { Terminal } from './frame/terminal.ts';
import { located, workName } from './parameters.ts';
import { withProgress } from './render/progress.ts';
import { paintStatus } from './render/status.ts';
import { columns, listed, paragraphs, table } from './render/table.ts';

/** No ledger's name has a slash or starts with a dot. */
const isPath = (typed: string): boolean => /\/|^\./.test(typed);

/** For a command's `outside`: where there is no project, a word can only be a path. `null` if it is not one. */
const byPath = <A, R>(
  typed: string | undefined,
  use: (path: string) => Effect.Effect<A, AssayError, R>,
): Effect.Effect<A | null, AssayError, R | Terminal | Files> =>
  Effect.gen(function* () {
    if (!typed) return null;
    const path = resolve((yield* Terminal).cwd, typed);
    const [found] = yield* Files.inspect([path]);
    return found || isPath(typed) || typed.endsWith('.jsonl') ? yield* use(path) : null;
  });

/** A bare word names one of the project's ledgers if it can, and otherwise a file or folder. */
const byNameOrPath = <A>(
  typed: string,
  named: (id: string) => Program<A>,
  at: (path: string) => OnDisk<A>,
): Effect.Effect<A, AssayError, Services | Terminal> =>
  isPath(typed)
    ? Effect.flatMap(located(typed), ({ path }) => at(path))
    : Effect.catchTag(named(typed.normalize('NFC')), 'BadInput', (error) =>
        Effect.flatMap(byPath(typed, at), (found) => (found === null ? Effect.fail(error) : Effect.succeed(found))),
      );

const status = command({
  name: 'ledger status',
  summary: 'Show which ledgers there are, and where',
  example: 'assay ledger status',
  run: () =>
    Effect.zipWith(ledgerStatus, Terminal, ({ warnings, ...data }, { paint }) => {
      const { store, ledgers, unreadable, index } = data;
      const rows = [
        ...ledgers.map(({ id, live, events, artifacts, updated_at }) => [
          id,
          live ? 'store' : 'copy',
          String(events),
          String(artifacts),
          timeOf(updated_at),
        ]),
        ...unreadable.map((id) => [id, paint('red', 'unreadable')]),
      ];
      const behind = index.stale ? `; the next listing reads ${plural(index.stale, 'ledger')} anew` : '';
      const places = [
        ['Store', store],
        ['Index', `${plural(index.rows, 'work')}${behind}`],
      ];
      const listing = rows.length > 0 && table(paint, ['LEDGER', 'FROM', 'EVENTS', 'ARTIFACTS', 'UPDATED'], rows);
      return { data, text: paragraphs(listing || 'There are no ledgers.', columns(places)), warnings };
    }),
});

const USUALLY_SHOWN = 20;

const runs = command({
  name: 'ledger runs',
  summary: 'List the runs of all works, the latest first',
  example: 'assay ledger runs --last 5',
  flags: { last: flag.count('N', `How many (default: ${USUALLY_SHOWN})`, { min: 1 }) },
  run: ({ last = USUALLY_SHOWN }) =>
    Effect.zipWith(listRuns({ last }), Terminal, ({ runs, warnings }, { paint }) => {
      const header = ['RUN', 'STARTED', 'PASSES', 'TOKENS', 'ENDING'];
      const rows = runs.map(({ id, started_at, passes, tokens, ending, issues: [reason] }) => [
        id,
        timeOf(started_at),
        String(passes),
        tokens.toLocaleString('en-US'),
        ending === 'stopped' && reason ? `stopped: ${reason.code}` : ending,
      ]);
      return { data: { runs }, text: rows.length ? table(paint, header, rows) : 'There are no runs.', warnings };
    }),
});

const listingReply = (listing: LedgerListing): Effect.Effect<Reply, never, Terminal> =>
  Effect.map(Terminal, ({ paint }) => ({
    data: listing,
    text: paragraphs(
      `${paint('bold', listing.run?.id ?? listing.id)}  ${listing.file}`,
      columns(listing.events.map(({ seq, at, type, text }) => [String(seq), paint('dim', timeOf(at)), type, text])),
    ),
  }));

const show = command({
  name: 'ledger show',
  summary: 'List the numbered events of a ledger, or of one run',
  example: 'assay ledger show csv-newlines@1',
  args: { id: arg.required('A work, a run, or the path of an events.jsonl or its folder') },
  run: ({ id }) => Effect.flatMap(byNameOrPath(id, showLedger, showLedgerAt), listingReply),
  outside: ({ id }) => byPath(id, (path) => Effect.flatMap(showLedgerAt(path), listingReply)),
});

const momentReply = (moment: Moment): Effect.Effect<Reply, never, Terminal> =>
  Effect.map(Terminal, ({ paint }) => {
    const { event, work, gate } = moment;
    const cost = `${plural(work.iterations, 'pass', 'passes')}, ${plural(work.tokens, 'token')}`;
    return {
      data: moment,
      text: paragraphs(
        `${paint('bold', work.id)} after event ${event.seq}: ${paintStatus(paint, work.status)} (${cost})`,
        `${paint('dim', timeOf(event.at))}  ${narrate(event)}`,
        listed(`The gate was ${paint('red', 'shut')}:`, gate.obstacles, ({ code, message }) => `${code}: ${message}`),
        listed(gate.open ? `The gate was ${paint('green', 'open')}:` : 'In its favour:', gate.grounds),
      ),
    };
  });

const replay = command({
  name: 'ledger replay',
  summary: 'Show a work as it stood after any event, and why its gate was open or shut',
  example: 'assay ledger replay csv-newlines --at 12',
  args: { id: arg.required('A work, a run, or the path of an events.jsonl or its folder') },
  flags: { at: flag.count('SEQ', 'The number of the event (default: the last)', { min: 1 }) },
  run: ({ id, at }) =>
    byNameOrPath(
      id,
      (name) => replayLedger(name, at),
      (path) => replayLedgerAt(path, at),
    ).pipe(Effect.flatMap(momentReply)),
  outside: ({ id, at }) => byPath(id, (path) => Effect.flatMap(replayLedgerAt(path, at), momentReply)),
});

function describeArtifacts({ artifacts }: Pick<LedgerCheck, 'artifacts'>): string {
  if (!artifacts) return 'no artifacts checked';
  return plural(artifacts.intact, 'artifact') + (artifacts.absent ? `, ${artifacts.absent} more not here` : '');
}

export const verifiedReply = (checks: ReadonlyArray<LedgerCheck>): Effect.Effect<Reply, never, Terminal> =>
  Effect.map(Terminal, ({ paint }) => {
    const ledgers = checks.map(({ issues, warnings: _warnings, ...check }) => ({ ...check, ok: !issues.length }));
    const rows = ledgers.map((check) =>
      check.ok
        ? [paint('green', 'ok'), check.id, plural(check.events, 'event'), describeArtifacts(check)]
        : [paint('red', 'FAIL'), check.id],
    );
    return {
      data: { ledgers },
      text: columns(rows) || 'There are no ledgers.',
      issues: checks.flatMap(({ issues }) => issues),
      warnings: checks.flatMap(({ warnings }) => warnings),
    };
  });

const verify = command({
  name: 'ledger verify',
  summary: "Check every ledger's chain, copies, invariants and artifacts",
  example: 'assay ledger verify',
  args: { id: arg.optional('Only this work, or the path of an events.jsonl, its folder or an export') },
  run: ({ id }) =>
    Effect.flatMap(
      id === undefined ? verifyLedgers() : byNameOrPath(id, verifyLedgers, verifyLedgersAt),
      verifiedReply,
    ),
  outside: ({ id }) => byPath(id, (path) => Effect.flatMap(verifyLedgersAt(path), verifiedReply)),
});

function describeRepair({ id, from, events, dropped }: Repair, dryRun: boolean): string {
  const lost = dropped
    ? ` That leaves out ${plural(dropped, 'line')} of the old file, which is kept beside the new one.`
    : '';
  return `${id} ${dryRun ? 'would go' : 'goes'} on from the ${plural(events, 'sound event')} of ${from}.${lost}`;
}

const repair = command({
  name: 'ledger repair',
  summary: 'Go on from the longest sound copy of a damaged ledger',
  example: 'assay ledger repair csv-newlines --dry-run',
  args: { id: workName(arg.optional('Only the ledger of this work')) },
  flags: {
    keep: flag.choice(['live', 'dossier'], 'Which to go on from, if both are sound and they differ'),
    dryRun: flag.switch('Say what would be done, and change nothing'),
  },
  run: ({ id, keep, dryRun }) =>
    Effect.gen(function* () {
      const options = { keep, dryRun };
      const all = yield* withProgress(
        id === undefined ? repairLedgers(options) : Effect.all([repairLedger(id, options)]),
      );
      const repairs = all.filter(({ from }) => from);
      return {
        data: { dry_run: dryRun, repairs },
        text: repairs.map((each) => describeRepair(each, dryRun)).join('\n') || 'Nothing needs repair.',
      };
    }),
});

const rebuild = command({
  name: 'ledger rebuild',
  summary: 'Make the index again from the ledgers',
  example: 'assay ledger rebuild --dry-run',
  flags: { dryRun: flag.switch('Read the ledgers, and leave the index alone') },
  run: ({ dryRun }) =>
    Effect.map(rebuildIndex({ dryRun }), ({ indexed, warnings }) => ({
      data: { dry_run: dryRun, indexed },
      text: `${dryRun ? 'Would rebuild' : 'Rebuilt'} the index from ${plural(indexed.length, 'ledger')}.`,
      warnings,
    })),
});

const exportCommand = command({
  name: 'ledger export',
  summary: 'Copy ledgers and their artifacts, without secrets, to a folder that verifies on its own',
  example: 'assay ledger export csv-newlines --out ../evidence',
  args: { id: workName(arg.optional('Only the ledger of this work')) },
  flags: {
    out: flag.text('DIR', 'A new or empty folder (default: one under .git/assay/exports)'),
    dryRun: flag.switch('Say what would be copied, and write nothing'),
  },
  run: ({ id, out, dryRun }) =>
    Effect.gen(function* () {
      const { cwd } = yield* Terminal;
      const request = { id, out: out === undefined ? out : resolve(cwd, out), dryRun };
      const { folder, ledgers } = yield* exportLedgers(request);
      const rows = ledgers.map(({ id, events, artifacts, withheld, absent }) => [
        id,
        plural(events, 'event'),
        [plural(artifacts, 'artifact'), withheld && `${withheld} withheld as secret`, absent && `${absent} not here`]
          .filter(Boolean)
          .join(', '),
      ]);
      return {
        data: { dry_run: dryRun, folder, ledgers },
        text: paragraphs(
          columns(rows),
          `${dryRun ? 'Would export' : 'Exported'} ${plural(ledgers.length, 'ledger')} to ${folder}`,
        ),
      };
    }),
});

export const LEDGER_COMMANDS: ReadonlyArray<Command<Services | Terminal>> = [
  status,
  runs,
  show,
  replay,
  verify,
  repair,
  rebuild,
  exportCommand,
];
