import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import * as Effect from 'effect/Effect';
import * as Exit from 'effect/Exit';
import * as Layer from 'effect/Layer';
import * as Scope from 'effect/Scope';
import { onTestFinished } from 'vitest';
import { connect } from '../../src/mcp/server.ts';
import { Home } from '../../src/services/home.ts';

export const HOME = '/home/me/.assay';

/** The SDK's client, with each result read as JSON. */
export function calling(client) {
  const call = async (name, args = {}, options = undefined) => {
    const { content, isError } = await client.callTool({ name: `assay_${name}`, arguments: args }, undefined, options);
    return { ...JSON.parse(content[0].text), isError, chars: content[0].text.length };
  };
  return {
    client,
    call,
    codes: async (name, args) => ((await call(name, args)).issues ?? []).map(({ code }) => code),
    tools: async () => (await client.listTools()).tools,
  };
}

/** A client of a server that stands in an in-memory world. */
export async function served(world, options = {}) {
  const layer = Layer.merge(world.layer, Layer.succeed(Home, { folder: HOME, project: 'repo-1', env: {} }));
  const [near, far] = InMemoryTransport.createLinkedPair();
  const scope = Effect.runSync(Scope.make());
  onTestFinished(() => Effect.runPromise(Scope.close(scope, Exit.void)));
  const server = { version: '0.0.0', allow: [], warn: () => {}, home: layer, project: () => layer, ...options };
  const { idle } = await Effect.runPromise(Scope.extend(connect(server, far), scope));
  const client = new Client({ name: 'test', version: '0.0.0' });
  await client.connect(near);
  return { ...calling(client), idle: () => Effect.runPromise(idle) };
}
