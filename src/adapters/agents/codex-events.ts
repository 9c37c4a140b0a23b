import * as Schema from 'effect/Schema';
import { type AgentFailure, NO_USAGE, type Usage } from '../../core/work/records.ts';
import { lineDecoder, MESSAGE_CHARACTERS, Tokens, tagged } from './json-lines.ts';

const OptionalText = Schema.optionalWith(Schema.String, { default: () => '', nullable: true });

const Item = Schema.Union(
  tagged('agent_message', { text: Schema.String, phase: OptionalText }),
  tagged('reasoning', { text: Schema.String }),
  tagged('command_execution', {
    command: Schema.String,
    aggregated_output: OptionalText,
    exit_code: Schema.optional(Schema.NullOr(Schema.Number)),
  }),
  tagged('file_change', {
    changes: Schema.Array(Schema.Struct({ path: Schema.String, kind: Schema.String })),
    status: OptionalText,
  }),
  tagged('mcp_tool_call', { server: Schema.String, tool: Schema.String }),
  tagged('web_search', { query: OptionalText }),
  tagged('error', { message: Schema.String }),
);
export type CodexItem = typeof Item.Type;

export const TokenCounts = Schema.Struct({ input_tokens: Tokens, cached_input_tokens: Tokens, output_tokens: Tokens });

const Event = Schema.Union(
  tagged('thread.started', { thread_id: Schema.String }),
  tagged('turn.started', {}),
  tagged('item.started', { item: Item }),
  tagged('item.completed', { item: Item }),
  tagged('error', { message: Schema.String }),
  tagged('turn.completed', { usage: Schema.optionalWith(TokenCounts, { nullable: true }) }),
  tagged('turn.failed', { error: Schema.Struct({ message: Schema.String }) }),
);
export type CodexEvent = typeof Event.Type;

/** One line of `codex exec --json`. */
export const decodeEvent = lineDecoder(Event);

/** What the event stream has said so far. */
export type CodexTurn =
  | { readonly stage: 'starting' }
  | { readonly stage: 'working' | 'completed'; readonly answer: string | null; readonly usage: Usage }
  | { readonly stage: 'failed'; readonly message: string };

export const STARTING: CodexTurn = { stage: 'starting' };

const working = (answer: string | null): CodexTurn => ({ stage: 'working', answer, usage: NO_USAGE });

export function advance(state: CodexTurn, event: CodexEvent): CodexTurn {
  if (state.stage === 'completed' || state.stage === 'failed') return state;
  // The thread starts, and warnings come, before Codex has accepted the prompt.
  if (state.stage === 'starting' && !event.type.startsWith('turn.')) return state;
  const answer = state.stage === 'working' ? state.answer : null;
  switch (event.type) {
    case 'item.started':
      // What the agent said before it went on working was not its answer.
      return working(null);
    case 'item.completed':
      return working(
        event.item.type === 'agent_message' && event.item.phase !== 'commentary' ? event.item.text : answer,
      );
    case 'turn.completed':
      return { stage: 'completed', answer, usage: event.usage ?? NO_USAGE };
    case 'turn.failed':
      return { stage: 'failed', message: event.error.message };
    default:
      return working(answer);
  }
}

/**
 * `turn.failed` has no code, only Codex's wording. The patterns hold to the start of it, because the rest may be a
 * server's body that quotes the request. The first match wins.
 */
const KINDS: ReadonlyArray<readonly [RegExp, AgentFailure['kind']]> = [
  [/^You['’]ve hit your usage limit/i, 'usage_limit'],
  [/^(Quota exceeded|unexpected status 402)/i, 'quota'],
  [/^(Your workspace is out of credits|You hit your spend cap|To use Codex with your ChatGPT plan)/i, 'quota'],
  [/^(unexpected status 40[13]|Missing environment variable)/i, 'login'],
  [/^Your (access token|authentication session) could not be refreshed/i, 'login'],
  [/^Codex ran out of room in the model['’]s context window/i, 'context_overflow'],
  [/^unexpected status 413/i, 'context_overflow'],
  [/^(Flex|Policy-restricted) capacity (is )?unavailable/i, 'overloaded'],
  [/^(We['’]re currently experiencing high demand|Selected model is at capacity)/i, 'overloaded'],
  [/^(rate limit exceeded|exceeded retry limit|unexpected status (429|5\d\d))/i, 'overloaded'],
  [/^(stream disconnected|Connection failed|request timed out|unexpected status 408)/i, 'network'],
  [/^(Error while reading the server response|Access blocked by Cloudflare)/i, 'network'],
  [/^(sandbox error|codex-linux-sandbox was required)/i, 'sandbox'],
  [
    /^(Invalid prompt|This request has been flagged|The input was rejected|The requested access program)/i,
    'bad_request',
  ],
  [/^Your workspace inference hook blocked/i, 'bad_request'],
  // Codex passes on the body of a 400 as it is.
  [/^(\s*\{|unexpected status 4\d\d)/i, 'bad_request'],
  // For `model_not_found` it gives the server's own sentence, with nothing before it.
  [/\bmodel\b/i, 'bad_request'],
];

/** Any of those failures can strike while Codex shortens a long thread, and then has this before it. */
const COMPACTING = /^Error running (\w+ )?compact task: /i;

const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const RESET = new RegExp(
  `[Tt]ry again at (?:(${MONTHS.join('|')}) (\\d{1,2})\\w\\w, (2\\d{3}) )?(\\d{1,2}):(\\d\\d) ([AP])M`,
);

/** Codex gives local time, leaves out today's date and drops the seconds. So the limit has lifted a minute later. */
function resetTimeMs(message: string, nowMs: number): number | null {
  const match = RESET.exec(message);
  if (!match) return null;
  const [, month, day, year, hour, minute, half] = match;
  const time = month ? new Date(Number(year), MONTHS.indexOf(month), Number(day)) : new Date(nowMs);
  return time.setHours((Number(hour) % 12) + (half === 'P' ? 12 : 0), Number(minute), 0, 0) + 60_000;
}

/** What the message of a `turn.failed` event means. No other text may be given here. */
export function classifyFailure(message: string, nowMs: number): AgentFailure {
  const cause = message.replace(COMPACTING, '');
  // A thread that cannot be shortened, for whatever other reason, has outgrown the model.
  const kind =
    KINDS.find(([pattern]) => pattern.test(cause))?.[1] ?? (cause === message ? 'crashed' : 'context_overflow');
  return {
    kind,
    message: message.slice(0, MESSAGE_CHARACTERS),
    resets_at_ms: kind === 'usage_limit' ? resetTimeMs(message, nowMs) : null,
  };
}
