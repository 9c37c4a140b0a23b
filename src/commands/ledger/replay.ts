import * as Effect from 'effect/Effect';
import { timeOf } from '../../core/dossier/journal.ts';
import { plural } from '../../core/text.ts';
import { narrate } from '../../core/work/narrate.ts';
import type { Moment } from '../../core/work/replay.ts';
import { replayLedger, replayLedgerAt } from '../../engine/operations/ledger/show.ts';
import { arg, command, flag, type Reply } from '../frame/command.ts';
import { Terminal } from '../frame/terminal.ts';
import { paintStatus } from '../render/status.ts';
import { listed, paragraphs } from '../render/table.ts';
import { byNameOrPath, byPath } from './target.ts';

const reply = (moment: Moment): Effect.Effect<Reply, never, Terminal> =>
  Effect.map(Terminal, ({ paint }) => {
    const { event, work, gate } = moment;
    const cost = `${plural(work.iterations, 'pass', 'passes')}, ${plural(work.tokens, 'token')}`;
    return {
      data: moment,
      text: paragraphs(
        `${paint('bold', work.id)} after event ${event.seq}: ${paintStatus(paint, work.status)} (${cost})`,
        `${paint('dim', timeOf(event.at))}  ${narrate(event)}`,
        listed(
          `The gate was ${paint('red', 'shut')}:`,
          gate.obstacles.map(({ code, message }) => `${code}: ${message}`),
        ),
        listed(gate.open ? `The gate was ${paint('green', 'open')}:` : 'In its favour:', gate.grounds),
      ),
    };
  });

export const replay = command({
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
    ).pipe(Effect.flatMap(reply)),
  outside: ({ id, at }) => byPath(id, (path) => Effect.flatMap(replayLedgerAt(path, at), reply)),
});
