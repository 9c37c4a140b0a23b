import * as Schema from 'effect/Schema';

/** `check` is what Assay itself saw happen. Only `user` can state a preference. */
export const SourceRole = Schema.Literal('user', 'check', 'assistant', 'tool');
export type SourceRole = typeof SourceRole.Type;

/** A redacted text to learn from. Assay gives it its ID and its role, and a model can change neither. */
export interface LearningSource {
  readonly id: string;
  readonly role: SourceRole;
  readonly text: string;
}

/** What a model offers in support of a proposal. */
export const Quote = Schema.Struct({ source: Schema.String, quote: Schema.String });
export type Quote = typeof Quote.Type;

/** A quote that was found in its source. */
export const Citation = Schema.Struct({ ...Quote.fields, role: SourceRole });
export type Citation = typeof Citation.Type;
