import * as Schema from 'effect/Schema';
import { Strings } from '../../../../core/primitives.ts';
import { Citation } from '../knowledge/sources.ts';

export const SKILL_LIMITS = {
  nameChars: 100,
  descriptionChars: 1024,
  steps: 12,
  stepChars: 400,
  scripts: 32,
  /** Of a script, and of a Markdown file. */
  fileBytes: 128 * 1024,
} as const;

/** Any file that goes with a skill. Assay stores it, and never runs it. */
export const Script = Schema.Struct({ path: Schema.String, content: Schema.String });
export type Script = typeof Script.Type;

/** A skill as it is offered. `checkDraft` says whether it may be stored. */
export const SkillDraft = Schema.Struct({
  name: Schema.String,
  /** When to use it. */
  description: Schema.String,
  steps: Strings,
  scripts: Schema.optional(Schema.Array(Script)),
});
export type SkillDraft = typeof SkillDraft.Type;

/** Where a skill was read from. `commit` is `null` unless a commit holds that very text. */
export const Provenance = Schema.Struct({
  source: Schema.String,
  path: Schema.String,
  commit: Schema.NullOr(Schema.String),
  content_hash: Schema.String,
  license: Schema.NullOr(Schema.String),
});
export type Provenance = typeof Provenance.Type;

/** One version's text. It is stored as JSON, so a later release may only add optional fields. */
export const SkillContent = Schema.Struct({
  ...SkillDraft.fields,
  scripts: Schema.Array(Script),
  /** The Markdown from which the steps were chosen, if they were. */
  body: Schema.NullOr(Schema.String),
  citations: Schema.Array(Citation),
  provenance: Schema.NullOr(Provenance),
});
export type SkillContent = typeof SkillContent.Type;
