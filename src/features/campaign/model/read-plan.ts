import * as Either from 'effect/Either';
import { checkSource, type Parsed, type Source } from '../../../core/documents/source.ts';
import { issue } from '../../../core/issue.ts';
import { completePlan } from './complete.ts';
import type { WrittenPlan } from './fields.ts';
import { planIssues } from './graph.ts';
import { isJson, readJsonFeature, readJsonPlan } from './json-plan.ts';
import { readMarkdownPlan } from './markdown/read.ts';
import type { FeatureSpec, Plan } from './plan.ts';

/** Reads a `features.json` or a Markdown plan, and refuses one that could not be run. */
export function parsePlan(source: Source): Parsed<Plan> {
  return checkSource(source).pipe(
    Either.flatMap(readEitherFormat),
    Either.filterOrLeft(
      ({ features }) => features.length > 0,
      () => [
        issue(
          'invalid_input',
          `${source.file} has no features.`,
          'List them under "features" in JSON. In Markdown, write "## F001: Name" and "- verify: `COMMAND`" for each.',
        ),
      ],
    ),
    Either.flatMap((written) => checked(written, [])),
  );
}

function readEitherFormat(source: Source): Parsed<WrittenPlan> {
  if (isJson(source.text)) return readJsonPlan(source);
  const markdown = readMarkdownPlan(source);
  if (Either.isLeft(markdown) || markdown.right.features.length > 0) return markdown;
  // An agent may say a few words around its answer. They become blank lines, so that line numbers hold.
  const fence = /^```json\s.*?^```/ms.exec(source.text);
  if (!fence) return markdown;
  return readJsonPlan({ ...source, text: source.text.slice(0, fence.index).replace(/[^\n]+/g, '') + fence[0] });
}

function checked(written: WrittenPlan, others: ReadonlyArray<FeatureSpec>): Parsed<Plan> {
  const { plan, issues } = completePlan(written, others);
  const all = [...issues, ...planIssues([...others, ...plan.features])];
  return all.length > 0 ? Either.left(all) : Either.right(plan);
}

/** One more feature for a campaign that has `others`, read as those of a plan are. */
export function draftFeature(
  fields: Pick<FeatureSpec, 'name' | 'commands'> & Partial<FeatureSpec>,
  others: ReadonlyArray<FeatureSpec>,
): Parsed<FeatureSpec> {
  if (fields.name.trim() === '')
    return Either.left([issue('invalid_input', 'The feature has no name.', 'Give it one.')]);
  return readJsonFeature(fields, 'The new feature').pipe(
    Either.flatMap((feature) => checked({ settings: [], features: [feature], unread: [] }, others)),
    Either.map(({ features }) => features[0] as FeatureSpec),
  );
}
