import * as Schema from 'effect/Schema';
import { fenced } from '../../../core/dossier/markdown.ts';
import type { Issue } from '../../../core/issue.ts';
import { Strings } from '../../../core/primitives.ts';
import { answerSchemaOf, faultList, render } from '../../../core/prompts/render.ts';
import { clip } from '../../../core/text.ts';
import { ReviewPolicy } from './plan/schema.ts';
import template from './templates/campaign.md?raw';

const GOAL_CHARS = 40_000;

const Answer = Schema.Struct({
  features: Schema.Array(
    Schema.Struct({
      id: Schema.String,
      name: Schema.String,
      description: Schema.String,
      scope_in: Strings,
      scope_out: Strings,
      claims: Strings,
      verification: Schema.Struct({ commands: Strings, manual_checks: Strings }),
      dependencies: Strings,
      priority: Schema.Number,
      review_policy: ReviewPolicy,
    }),
  ),
});

/** What the planning agent is asked for: a `features.json` with every property required and no other allowed. */
export const PLAN_SCHEMA: object = answerSchemaOf(Answer);

/** `problems` are those of the agent's last answer, if it gave one. */
export function planningPrompt(goal: string, problems: ReadonlyArray<Issue>): string {
  const view = {
    goal: fenced(clip(goal, GOAL_CHARS), 'markdown'),
    problems: faultList(problems),
  };
  return render(template, view);
}
