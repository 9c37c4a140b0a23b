import * as Schema from 'effect/Schema';
import { ReviewPolicy } from '../campaign/plan.ts';
import { fenced } from '../dossier/markdown.ts';
import type { Issue } from '../issue.ts';
import { answerSchemaOf } from '../learning/answer-schema.ts';
import { Strings } from '../primitives.ts';
import { clip } from '../text.ts';
import { faultList, render } from './render.ts';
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
