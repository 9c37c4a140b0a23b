import type { AgentFailure } from '../../core/work/agent-outcome.ts';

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
const MESSAGE_CHARACTERS = 2000;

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
