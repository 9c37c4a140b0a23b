import * as Context from 'effect/Context';
import type { Role } from '../core/work/agent-outcome.ts';
import type { Work } from '../core/work/state.ts';

/** Gives the prompt to send, in place of the built-in `text`. */
export type PromptRewriter = (prompt: { readonly role: Role; readonly work: Work; readonly text: string }) => string;

/** An embedder's say in what agents are told. By default the built-in text goes as it is. */
export class Prompts extends Context.Reference<Prompts>()('assay/Prompts', {
  defaultValue:
    (): PromptRewriter =>
    ({ text }) =>
      text,
}) {}
