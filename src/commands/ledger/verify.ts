import * as Effect from 'effect/Effect';
import { plural } from '../../core/text.ts';
import { type LedgerCheck, verifyLedgers, verifyLedgersAt } from '../../engine/operations/ledger/verify.ts';
import { arg, command, type Reply } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { columns } from '../render/table.ts';
import { byNameOrPath, byPath } from './target.ts';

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

export const verify = command({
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
