// The commands in this folder are text for a pure function. None of them is ever run.

import { DEFAULT_OBSERVER } from '../../../../../src/core/spec/observer.ts';
import { judgeCall } from '../../../../../src/features/sessions/model/command-guard/judge.ts';

export const REPO = '/home/ada/code/shop';

export const shell = (command) => ({ tool: 'Bash', kind: 'shell', command, background: false });

export const judge = (call, { cwd = REPO, settings = {}, ...context } = {}) =>
  judgeCall(typeof call === 'string' ? shell(call) : call, {
    place: { cwd, home: '/home/ada' },
    settings: { ...DEFAULT_OBSERVER.guard, ...settings },
    checkout: REPO,
    bounds: () => null,
    ...context,
  });

export const ruleFor = (call, context) => judge(call, context)?.rule ?? null;

/** One command to a line, as it would be typed. In it, ⏎ is a new line and ´ is a backtick. */
export const lines = ({ raw: [text] }) =>
  text
    .split('\n')
    .map((line) => line.trim().replaceAll('⏎', '\n').replaceAll('´', '`').replaceAll('$\\{', '${'))
    .filter(Boolean);

/** The commands that get another verdict, each with the one that it got. */
export const misjudged = (commands, rule, context) =>
  commands.map((command) => [command, ruleFor(command, context)]).filter(([, got]) => got !== rule);
