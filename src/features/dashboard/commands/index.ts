import * as Effect from 'effect/Effect';
import { type CommandSet, command, flag } from '../../../commands/frame/command.ts';
import { plainJson, Terminal } from '../../../commands/frame/terminal.ts';
import { serveDashboard } from '../operations/server.ts';

const portIn = (text: string): number | null =>
  /^\d{1,5}$/.test(text) && Number(text) < 2 ** 16 ? Number(text) : null;

const ui = command({
  name: 'ui',
  summary: 'Serve a read-only dashboard on this machine',
  example: 'assay ui --port 7411',
  serves: true,
  flags: { port: flag.parsed('PORT', 'Listen on this port (default: a free one)', portIn) },
  run: ({ port = 0 }) =>
    Effect.gen(function* () {
      const terminal = yield* Terminal;
      const dashboard = yield* serveDashboard(port);
      if (terminal.json) terminal.wire.send(`${plainJson({ ok: true, issues: [], warnings: [], ...dashboard })}\n`);
      else yield* terminal.out(`The dashboard is at ${terminal.paint('bold', dashboard.url)}\nCtrl-C stops it.`);
      return yield* Effect.never;
    }),
});

export const dashboardCommands: CommandSet = {
  groups: {},
  commands: [ui],
};
