import * as Effect from 'effect/Effect';
import * as Either from 'effect/Either';
import manifest from '../../package.json';
import { type Command, command, type Flag, type Frame, flag } from '../commands/frame/command.ts';
import { Terminal } from '../commands/frame/terminal.ts';
import { OPT_IN_GROUPS, type OptInGroup } from '../commands/tools/groups.ts';
import { failure } from '../core/errors.ts';
import type { Services } from '../engine/program.ts';
import { liveLayer, unlocatedLayer } from '../library/live.ts';

const isGroup = (word: string): word is OptInGroup => OPT_IN_GROUPS.some((group) => group === word);

const ALLOW: Flag<ReadonlyArray<OptInGroup>> = {
  ...flag.repeated(OPT_IN_GROUPS.join('|'), 'Also offer this group of tools'),
  choices: OPT_IN_GROUPS,
  read: (words) => {
    const groups = words.flatMap((word) => word.split(',')).map((word) => word.trim());
    return groups.every(isGroup) ? Either.right(groups) : Either.left('write, review or admin');
  },
};

const mcp = command({
  name: 'mcp',
  summary: "Serve the project's works, campaigns and traces to an agent, over MCP on stdin and stdout",
  example: 'assay mcp --allow write',
  interruptedHint: 'The agent starts it again with its next session.',
  standalone: true,
  flags: { allow: ALLOW },
  run: ({ allow }, ownRoot) =>
    Effect.gen(function* () {
      const { cwd, env, json, wire, err } = yield* Terminal;
      if (json) return yield* failure('usage', '`assay mcp` keeps stdout for the protocol.', 'Leave out --json.');
      // No other command should pay for loading the SDK.
      const { serve } = yield* Effect.promise(() => import('../mcp/stdio.ts'));
      yield* serve(
        {
          version: manifest.version,
          allow,
          home: unlocatedLayer({ cwd, env }),
          project: (root) => liveLayer({ root: root ?? ownRoot, cwd, env }),
          warn: (message) => Effect.runSync(err(message)),
        },
        wire,
      );
      return { data: {}, text: '' };
    }),
});

export const MCP_COMMANDS: ReadonlyArray<Command<Services | Frame>> = [mcp];
