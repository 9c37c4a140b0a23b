// What an agent can write and no tree can hold. None of it may be left out in silence.

import * as Schema from 'effect/Schema';
import { fingerprint } from '../digest.ts';
import { exemptionsOf } from '../guards/verdict.ts';
import { type Issue, issue } from '../issue.ts';
import { baseName, type Change, isWithin, parentOf, relativeTo } from '../tree.ts';
import type { Work } from './state.ts';

export const LeftOut = Schema.Struct({
  /** From the top of the checkout. */
  path: Schema.String,
  /**
   * `source` is ignored too, and lies among the sources. A `private` file was ignored before the work, or is carried.
   * A change with a `secret` is in the candidate's tree, for the guard to refuse, and not in its commit.
   */
  kind: Schema.Literal('repository', 'submodule_edits', 'submodule_commit', 'source', 'ignored', 'private', 'secret'),
});
export type LeftOut = typeof LeftOut.Type;

const FAULTS: Partial<Record<LeftOut['kind'], string>> = {
  repository: 'has a .git of its own, so its files are not in the change. Remove that .git, or the folder',
  submodule_edits: 'is a submodule, so the edits in it are not in the change. Undo them, or commit and push them there',
  submodule_commit:
    "is at a commit that exists only in the work's checkout. Go back to the old one, or push it and fetch it into the project's clone of the submodule",
  source:
    'is a new source file that git ignores, so it is not in the change. Rename it, or add an exception to .gitignore',
};

/** The executor may declare that a path is meant to stay out. A commit that would be lost is never exempt. */
function isExempt({ spec, declarations }: Work, { path, kind }: LeftOut): boolean {
  const { allows, reasonFor } = exemptionsOf(spec.contract.may_change, declarations);
  const named = relativeTo(spec.directory, path) ?? path;
  return kind !== 'submodule_commit' && (allows(named) || reasonFor(named) !== null);
}

const stops = (work: Work, each: LeftOut): boolean => each.kind in FAULTS && !isExempt(work, each);

export const leftOutIssues = (work: Work): ReadonlyArray<Issue> =>
  work.leftOut
    .filter((each) => stops(work, each))
    .map(({ path, kind }) =>
      issue(
        'guard_failed',
        `${path} ${FAULTS[kind]}.${kind === 'submodule_commit' ? '' : ` If it is meant to stay out, ${work.byHand ? 'list it under May Change' : 'declare it'}.`}`,
        `Do so in the work's checkout, or leave it to the agent, and run \`assay work ${work.byHand ? 'check' : 'resume'} ${work.id}\`.`,
      ),
    );

/** What is left out and does not stop the work. */
export const toleratedIn = (work: Work): ReadonlyArray<LeftOut> =>
  work.leftOut.filter((each) => each.kind !== 'secret' && !stops(work, each));

/** Whether the candidate's commit lacks a part of its tree. */
export const withholdsSecret = (work: Work): boolean => work.leftOut.some(({ kind }) => kind === 'secret');

const SOURCE =
  /\.(c|cc|cpp|cs|css|dart|exs?|go|h|hpp|java|[cm]?[jt]sx?|kt|php|py|rb|rs|scala|scss|sh|sql|svelte|swift|vue)$/;
const GENERATED = /(^|[/._-])(generated|gen|dist|coverage|version|min|pb2?|d\.ts|g\.dart|freezed|templ)([/._-]|$)/;
/** Settings for one machine, which are ignored on purpose. */
const LOCAL = /\.local\.|^local[._-]settings\./;
/** Where site generators and bundlers write, which need not be at a package's top. */
const OUTPUT_FOLDER = /(^|\/)(_build|_site|htmlcov|public|static|tmp|wwwroot|\.[^/]+)\//;
const MANIFEST =
  /^((package|composer|deno)\.json|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|Gemfile|mix\.exs|pubspec\.yaml|Package\.swift|.*\.csproj)$/;

const stemOf = (path: string): string => baseName(path).replace(/\..*/, '');

/**
 * Whether an ignored file was probably written to be part of the change: it lies among tracked files of its language,
 * and is not the output of one. `ignoredAs` is the file or folder that the rule matches. Builds go to a package's top.
 */
export function isAmongSources(path: string, ignoredAs: string, tracked: ReadonlyArray<string>): boolean {
  const extension = SOURCE.exec(path)?.[0];
  if (!extension || GENERATED.test(path) || OUTPUT_FOLDER.test(path) || LOCAL.test(baseName(path))) return false;
  const folder = parentOf(ignoredAs);
  const around = folder ? tracked.filter((each) => isWithin(each, folder)) : tracked;
  const beside = around.filter((each) => parentOf(each) === folder);
  const isTop = !folder || beside.some((each) => MANIFEST.test(baseName(each)));
  if (isTop && path !== ignoredAs) return false;
  const isOutput = beside.some((each) => stemOf(each) === stemOf(path) && !each.endsWith(extension));
  return !isOutput && (isTop ? beside : around).some((each) => each.endsWith(extension));
}

/** Files such as `PLANS.md`, `ExecPlan.md`, `notes/idea.txt` or `docs/implementation-plan.md`, in which an agent thinks aloud. */
const NOTE =
  /(^|[/._ -])(plans?|planning|notes?|todos?|journal|progress|scratch(pad)?|status|summary|roadmap)([/._ \d-]|$)/i;
const PROSE = /(\.(md|mdx|markdown|txt|rst|org|log)|(^|\/)[A-Z_-]+)$/;

const isNote = (path: string): boolean => PROSE.test(path) && NOTE.test(path.replace(/([a-z])([A-Z])/g, '$1 $2'));

/** Names what a candidate changes, leaving notes and plans aside. Equal substance means no progress. */
export const substanceOf = (changes: ReadonlyArray<Change>): string =>
  fingerprint(changes.filter(({ path }) => !isNote(path)).map(({ path, after }) => [path, after?.mode, after?.id]));
