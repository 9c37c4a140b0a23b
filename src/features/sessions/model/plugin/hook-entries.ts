import * as Either from 'effect/Either';
import { commandWords } from '../../../../core/shell/command-words.ts';
import { shellWord } from '../../../../core/shell/quote.ts';
import type { HookAgent } from '../../../../core/shell/tool-call.ts';
import { isTable } from '../../../../core/spec/observer.ts';
import { type AgentSettings, type SettingsEdit, valueAt } from './settings-file.ts';

/** A session's start may read the ledgers. Codex allows the hooks of an ending no more than 3 seconds. */
const SHARED = { SessionStart: 30, UserPromptSubmit: 10, PreToolUse: 10, PostToolUse: 10, Stop: 10, SessionEnd: 3 };

/** The events that the hook answers, each with its timeout in seconds. */
export const HOOK_EVENTS: Readonly<Record<HookAgent, Readonly<Record<string, number>>>> = {
  codex: { ...SHARED, Interrupt: 3 },
  claude: { ...SHARED, PostToolUseFailure: 10, StopFailure: 10 },
};

/** Both agents hand a hook's command to a shell. */
export const shellLine = (words: ReadonlyArray<string>): string => words.map(shellWord).join(' ');

const groupFor = (command: string, timeout: number): AgentSettings => ({
  hooks: [{ type: 'command', command, timeout }],
});

/** A whole hooks file. `words` start the hook. */
export const hooksFile = (agent: HookAgent, words: ReadonlyArray<string>): AgentSettings => ({
  hooks: Object.fromEntries(
    Object.entries(HOOK_EVENTS[agent]).map(([event, timeout]) => [event, [groupFor(shellLine(words), timeout)]]),
  ),
});

/** One of Assay's handlers in a hooks file. */
export interface HookEntry {
  readonly event: string;
  readonly group: number;
  readonly handler: number;
  /** Whether its group has no other handler. */
  readonly alone: boolean;
  /** The hook's program, after Node's if that starts it. */
  readonly programs: ReadonlyArray<string>;
}

/** Empty unless the command is just as Assay writes one, wherever Assay lay then. A user's own wrapper is theirs. */
function programsIn(command: unknown): ReadonlyArray<string> {
  const words = typeof command === 'string' ? Either.getOrElse(commandWords(command), () => []) : [];
  const at = words.findIndex((word) => /^assay-hook$|\/assay-hook\.cjs$/.test(word));
  const isStarted = at === 0 || (at === 1 && words[0]?.startsWith('/'));
  return isStarted && /^(codex|claude)( --plugin)?$/.test(words.slice(at + 1).join(' ')) ? words.slice(0, at + 1) : [];
}

const listAt = (value: unknown, ...path: ReadonlyArray<string>): ReadonlyArray<unknown> => {
  const found = valueAt(value, path);
  return Array.isArray(found) ? found : [];
};

export const hookEntries = ({ hooks }: AgentSettings): ReadonlyArray<HookEntry> =>
  Object.keys(isTable(hooks) ? hooks : {}).flatMap((event) =>
    listAt(hooks, event).flatMap((each, group) =>
      listAt(each, 'hooks').flatMap((found, handler, all) => {
        const programs = programsIn(valueAt(found, ['command']));
        return programs.length ? [{ event, group, handler, alone: all.length === 1, programs }] : [];
      }),
    ),
  );

/** Last first, so that no removal shifts the place of the next. */
const removals = (entries: ReadonlyArray<HookEntry>): ReadonlyArray<SettingsEdit> =>
  entries
    .map(({ event, group, handler, alone }) => ({
      path: ['hooks', event, group, ...(alone ? [] : ['hooks', handler])],
    }))
    .reverse();

export const withoutHooks = (settings: AgentSettings): ReadonlyArray<SettingsEdit> => removals(hookEntries(settings));

/** Codex ties trust to a hook's place in its list, so a handler is renewed where it stands, or else goes last. */
export function withHooks(
  settings: AgentSettings,
  agent: HookAgent,
  words: ReadonlyArray<string>,
): ReadonlyArray<SettingsEdit> {
  const command = shellLine(words);
  const entries = hookEntries(settings);
  return Object.entries(HOOK_EVENTS[agent]).flatMap(([event, timeout]) => {
    const [kept, ...repeats] = entries.filter((entry) => entry.event === event);
    if (!kept)
      return [{ path: ['hooks', event, listAt(settings, 'hooks', event).length], value: groupFor(command, timeout) }];
    return [
      { path: ['hooks', event, kept.group, 'hooks', kept.handler, 'command'], value: command },
      ...removals(repeats),
    ];
  });
}
