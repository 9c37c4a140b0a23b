import * as JSONSchema from 'effect/JSONSchema';
import * as Predicate from 'effect/Predicate';
import * as Record from 'effect/Record';
import * as Schema from 'effect/Schema';
import Mustache from 'mustache';
import type { Issue } from '../issue.ts';
import { clip } from '../text.ts';
import type { Advice } from '../work/records.ts';

const LIST_CHARS = 12_000;

/** A prompt is no HTML, so nothing is escaped. */
export const render = (template: string, view: object, partials: Record<string, string> = {}): string =>
  Mustache.render(template, view, partials, { escape: String });

/** A list of bounded size, however many items there are. */
export const boundedList = (items: ReadonlyArray<string>, maxChars = LIST_CHARS): string =>
  clip(items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n'), maxChars);

/** What was wrong with an agent's last answer. */
export const faultList = (issues: ReadonlyArray<Issue>): string =>
  boundedList(issues.map(({ message, hint }) => `${message} ${hint}`));

const ADVICE_CHARS = 16_000;

/** Shares a fixed allowance, so that a prompt does not grow with what the project has learned. */
export const bounded = (advice: ReadonlyArray<Advice>): ReadonlyArray<Advice> =>
  advice.map(({ heading, text }) => ({ heading, text: clip(text, Math.floor(ADVICE_CHARS / advice.length)) }));

function strictly(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(strictly);
  if (!Predicate.isRecord(node)) return node;
  const inner = Record.map(node, strictly);
  return node.type === 'object' && Predicate.isRecord(node.properties)
    ? { ...inner, required: Object.keys(node.properties), additionalProperties: false }
    : inner;
}

/** The shape alone, with every property required: a provider refuses more. Decoding applies the limits. */
export function answerSchemaOf<A, I>(answer: Schema.Schema<A, I>): object {
  const { $schema: _, ...shape } = JSONSchema.make(Schema.encodedSchema(answer));
  return strictly(shape) as object;
}
