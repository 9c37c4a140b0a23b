import { join } from 'node:path';
import { textOf } from '../model/hook/payload.ts';
import { type Heard, heardFile, TOKENS, type TokenGrant } from '../model/hook/places.ts';
import { addContext, type HookReply } from '../model/hook/replies.ts';
import { askContext, type Context, startWorker } from './cli.ts';
import { writeJson } from './disk.ts';
import { keyedHash } from './hash.ts';
import { workflowRules } from './project.ts';
import type { Repository } from './repository.ts';
import { withSpool } from './spool.ts';
import { aside, type Visit } from './visit.ts';

/** Both agents skip hooks in silence. This is how `assay doctor` knows that they do not. */
export function noteHeard(visit: Visit): void {
  const { home, payload, via, repository, unattended } = visit;
  if (unattended) return;
  const heard: Heard = { at: new Date().toISOString(), event: payload.event };
  aside(visit, () => writeJson(join(home, heardFile(payload.agent, via, repository?.key ?? null)), heard));
}

/** The MCP server of a plugin may start in another folder, and takes no path from a model. */
function grantToken({ home }: Visit, { root }: Repository): string {
  const token = keyedHash(home)(`project token\n${root}`);
  const grant: TokenGrant = { root, at: new Date().toISOString() };
  writeJson(join(home, TOKENS, `${token}.json`), grant);
  return `For this project, give Assay's MCP tools the project_token ${token}.`;
}

function contextFor(visit: Visit, repository: Repository): Context | null {
  const context = repository.usesAssay ? askContext(visit, repository.root) : null;
  if (context) workflowRules(visit, repository, context.rules);
  return context?.text ? context : null;
}

/** Also after compaction, which has taken the context away. */
export function onSessionStart(visit: Visit): HookReply | null {
  const { payload, repository, via, unattended } = visit;
  if (unattended) return null;
  noteHeard(visit);
  const context = repository && contextFor(visit, repository);
  const token = repository && (context || via === 'plugin') && aside(visit, () => grantToken(visit, repository));
  withSpool(visit, ({ keep, record }) => {
    const [source, model] = [textOf(payload.fields.source), textOf(payload.fields.model)];
    record({ type: 'session_started', source: keep.label(source), model: keep.label(model) || null });
    if (!context) return;
    record({
      type: 'context_injected',
      purpose: 'handover',
      context: keep.preview(context.text),
      links: context.links,
    });
  });
  return addContext(payload.event, [context?.text, token]);
}

/** A script that ran the agent may be about to remove its folders, and must not find a worker writing in them. */
const GRACE_SECONDS = 5;

export function onSessionEnd(visit: Visit): null {
  withSpool(visit, ({ keep, record }) => {
    record({ type: 'session_ended', reason: keep.label(textOf(visit.payload.fields.reason)) });
    startWorker(visit, GRACE_SECONDS);
  });
  return null;
}
