import * as Either from 'effect/Either';
import { quote } from '../../../../core/documents/source.ts';
import { parseWorkId } from '../../../../core/documents/work-id.ts';
import { type Issue, issue } from '../../../../core/issue.ts';
import { plural } from '../../../../core/text.ts';
import type { FeatureSpec } from './schema.ts';

export const MOST_FEATURES = 10_000;
/** A feature's ID is only a part of the names of its work, branch and folder. */
const ID_CHARS = 24;
const NAMED_IN_CYCLE = 20;

const invalid = (message: string, hint: string): Issue => issue('invalid_input', message, hint);

const isId = (id: string): boolean => id.length <= ID_CHARS && Either.getOrNull(parseWorkId(id)) === id;

/** An ID as a message shows it. */
export const shown = (id: string): string => (isId(id) ? id : quote(id));

export const tooManyFeatures = (): Issue =>
  issue('limit_exceeded', `The plan has more than ${plural(MOST_FEATURES, 'feature')}.`, 'Split it into campaigns.');

/** All that keeps these features from being one campaign. */
export function planIssues(features: ReadonlyArray<FeatureSpec>): ReadonlyArray<Issue> {
  if (features.length > MOST_FEATURES) return [tooManyFeatures()];
  const needs = new Map(features.map(({ id, dependencies }) => [id, dependencies]));
  return [
    ...features.filter(({ id }) => !isId(id)).map(badId),
    ...duplicates(features),
    ...features.flatMap(({ id, dependencies }) =>
      dependencies.filter((other) => !needs.has(other)).map((other) => dangling(id, other)),
    ),
    ...cyclesIn(needs).map(circular),
    ...features.filter(isUnverifiable).map(unverifiable),
  ];
}

const badId = ({ id }: FeatureSpec): Issue =>
  invalid(
    `${quote(id)} cannot be a feature's ID, which names a branch and a folder.`,
    `Use at most ${ID_CHARS} letters, digits, "-", "_" and single dots, and start with a letter or digit, as in F001.`,
  );

/** Some file systems do not tell case apart. */
function duplicates(features: ReadonlyArray<FeatureSpec>): ReadonlyArray<Issue> {
  const firsts = new Map<string, FeatureSpec>();
  return features.flatMap((feature) => {
    const first = firsts.get(feature.id.toLowerCase());
    if (!first) {
      firsts.set(feature.id.toLowerCase(), feature);
      return [];
    }
    return invalid(
      `The ID ${shown(feature.id)} is used by both ${quote(first.name)} and ${quote(feature.name)}.`,
      'Give each feature an ID of its own. Case does not tell IDs apart.',
    );
  });
}

const dangling = (id: string, missing: string): Issue =>
  invalid(
    `${shown(id)} depends on ${shown(missing)}, which is not in the plan.`,
    'Name a feature of the plan, or remove the dependency.',
  );

/** Cycles that share no feature, so that a tangle is reported once and the search stays linear. */
function cyclesIn(needs: ReadonlyMap<string, ReadonlyArray<string>>): ReadonlyArray<ReadonlyArray<string>> {
  const cycles: string[][] = [];
  const finished = new Set<string>();
  const depths = new Map<string, number>();
  const path: Array<{ readonly id: string; readonly rest: Iterator<string, undefined> }> = [];
  const enter = (id: string): void => {
    if (finished.has(id)) return;
    depths.set(id, path.length);
    path.push({ id, rest: (needs.get(id) ?? []).values() });
  };
  let reportedTo = 0;
  for (const root of needs.keys()) {
    enter(root);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const { value: needed } = top.rest.next();
      if (needed === undefined) {
        finished.add(top.id);
        depths.delete(top.id);
        path.pop();
        reportedTo = Math.min(reportedTo, path.length);
        continue;
      }
      const depth = depths.get(needed);
      if (depth === undefined) {
        enter(needed);
      } else if (depth >= reportedTo) {
        cycles.push(path.slice(depth).map(({ id }) => id));
        reportedTo = path.length;
      }
    }
  }
  return cycles;
}

function circular(cycle: ReadonlyArray<string>): Issue {
  const names = cycle.slice(0, NAMED_IN_CYCLE).map(shown);
  const more = cycle.length > names.length ? [`(${cycle.length - names.length} more)`] : [];
  const message =
    cycle.length === 1
      ? `${names[0]} depends on itself.`
      : `The dependencies form a cycle: ${[...names, ...more, names[0]].join(' → ')}.`;
  return invalid(message, 'Remove a dependency, so that one feature can go first.');
}

const isUnverifiable = ({ commands, status }: FeatureSpec): boolean =>
  status !== 'backlog' && status !== 'skipped' && !commands.some((command) => command.trim());

const unverifiable = ({ id, name }: FeatureSpec): Issue =>
  invalid(
    `${shown(id)} (${quote(name)}) has no verification command.`,
    'Give one that passes once the feature is done (within a sentence, in backticks), or set its status to backlog.',
  );
