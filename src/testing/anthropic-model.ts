import { mkdir } from 'node:fs/promises';
import * as path from 'node:path';
import * as Schema from 'effect/Schema';
import {
  type AgentHomeOptions,
  cut,
  hang,
  httpError,
  type ModelReply,
  type ModelServer,
  type Protocol,
  SCRIPTED_USAGE,
  type ScriptedStep,
  scratchEnv,
  serveScript,
} from './model-server.ts';

const MessagesRequest = Schema.Struct(
  { model: Schema.String, messages: Schema.Array(Schema.Unknown) },
  Schema.Record({ key: Schema.String, value: Schema.Unknown }),
);

/** The body of a request to the Messages API. `messages` is the whole conversation so far. */
export type MessagesRequest = typeof MessagesRequest.Type;

const useTool = (name: string, input: object): ModelReply => ({
  kind: 'item',
  item: { type: 'tool_use', name, input },
});

/** Ends the turn. An object is given as the answer to a schema, and text as a message. */
const say = (message: string | object): ModelReply =>
  typeof message === 'string'
    ? { kind: 'item', item: { type: 'text', text: message } }
    : useTool('StructuredOutput', message);

const runCommand = (command: string): ModelReply => useTool('Bash', { command });

/** The steps of a scripted Anthropic model, under one name. */
export const anthropicReply = { say, runCommand, useTool, httpError, hang, cut };

const MESSAGES: Protocol<MessagesRequest> = {
  base: '',
  endpoint: '/v1/messages',
  decode: Schema.decodeUnknownSync(MessagesRequest),
  encode: (item, serial, { model, stream }) => {
    const isCall = item.type === 'tool_use';
    const block = isCall ? { id: `toolu_${serial}`, ...item } : item;
    const stop_reason = isCall ? 'tool_use' : 'end_turn';
    const { cached_input_tokens, input_tokens, output_tokens } = SCRIPTED_USAGE;
    const usage = {
      input_tokens: input_tokens - cached_input_tokens,
      cache_read_input_tokens: cached_input_tokens,
      output_tokens,
    };
    const message = { id: `msg_${serial}`, type: 'message', role: 'assistant', model, usage };
    // After a broken stream, Claude Code asks again without one.
    if (!stream) return { ...message, content: [block], stop_reason };
    const [empty, delta] = isCall
      ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(item.input) }]
      : [{ text: '' }, { type: 'text_delta', text: item.text }];
    return [
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      { type: 'content_block_start', index: 0, content_block: { ...block, ...empty } },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens } },
      { type: 'message_stop' },
    ];
  },
};

/** Serves as much of the Messages API on loopback as Claude Code needs. Each request takes the next step. */
export const startScriptedAnthropicModel = (
  steps: ReadonlyArray<ScriptedStep<MessagesRequest>>,
): Promise<ModelServer<MessagesRequest>> => serveScript(MESSAGES, steps);

/** Makes a scratch Claude Code home, and gives a whole environment in which no real login or key is in reach. */
export async function createClaudeHome(options: AgentHomeOptions): Promise<Record<string, string>> {
  const config = path.join(options.home, '.claude');
  const temporary = path.join(options.home, 'tmp');
  for (const folder of [config, temporary]) await mkdir(folder, { recursive: true });
  return {
    ...scratchEnv(options.home, options.programFolders),
    // Claude Code's sessions find each other through sockets here.
    TMPDIR: temporary,
    CLAUDE_CONFIG_DIR: config,
    ANTHROPIC_BASE_URL: options.modelUrl,
    ANTHROPIC_API_KEY: 'not-a-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    // A retry would take the script's next step.
    CLAUDE_CODE_MAX_RETRIES: '0',
  };
}
