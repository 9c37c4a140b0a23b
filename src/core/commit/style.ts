// How a repository words the subjects of its commits.

import type { LintRules } from './commitlint.ts';
import { type Form, kindNamed, parseSubject, type Subject } from './subject.ts';

export interface PastCommit {
  readonly author: string;
  readonly parents: ReadonlyArray<string>;
  readonly message: string;
}

export interface Style {
  readonly form: Form | null;
  /** Labels name the kind of change, as `fix` does, and not an area of the code. */
  readonly namesKind: boolean;
  /** The labels and the scopes in use, the most usual first. */
  readonly labels: ReadonlyArray<string>;
  readonly scopes: ReadonlyArray<string>;
  readonly needsScope: boolean;
  /** The case of a summary's first letter. `null` where there is no habit. */
  readonly letter: 'upper' | 'lower' | null;
  readonly hasStop: boolean;
  readonly width: number;
  readonly rules: LintRules | null;
}

/** So many are worth reading, since bots may have made most. */
export const COMMITS_READ = 300;
/** The latest subjects show the habits. Older ones only add labels and scopes. */
const LATEST = 30;
export const LINE_WIDTH = 72;

const BOT = /\bbot\b|robot|dependabot|renovate|github-actions/i;
/** What git, a forge or a release tool words. */
const AUTOMATIC =
  /^(?:Merge |Revert\b|revert[:(]|Reapply |(?:fixup|squash|amend)! |(?:Release |Version )?v?\d+\.\d+\S*(?: \(#\d+\))?$|(?:Update|Create|Delete) \S+\.\w+(?: \(#\d+\))?$)/;
/** What Assay words of its own accord, in any style. */
const HOUSEKEEPING =
  /(?:^(?:\P{L}+ )?|[:\]] )(?:update the dossier of|archive|take in changes to|keep the unfinished pass of) \S+$|\(pass \d+\)\.?$|^Assay-Tree: /imu;

function subjectsOf(commits: ReadonlyArray<PastCommit>): ReadonlyArray<Subject> {
  const worded = commits.flatMap(({ author, parents, message }) => {
    const [line = ''] = message.split('\n', 1);
    const subject = parseSubject(line.trim());
    const isFirst = !parents.length && !subject.form;
    const counts = parents.length < 2 && !isFirst && !BOT.test(author) && !AUTOMATIC.test(line);
    return counts && !HOUSEKEEPING.test(message) ? [{ subject, isAssays: /^Assay-Work: /m.test(message) }] : [];
  });
  // Assay's own subjects only echo the style, and must not outvote a change of it.
  const ofPeople = worded.filter(({ isAssays }) => !isAssays);
  return (ofPeople.length ? ofPeople : worded).map(({ subject }) => subject);
}

function byFrequency<A>(items: ReadonlyArray<A>): ReadonlyArray<A> {
  const counts = new Map<A, number>();
  for (const item of items) if (item) counts.set(item, (counts.get(item) ?? 0) + 1);
  return [...counts].sort(([, one], [, other]) => other - one).map(([item]) => item);
}

/** A later subject weighs more, so that a new habit soon prevails. */
function shareOf<A>(latestFirst: ReadonlyArray<A>, has: (item: A) => boolean): number {
  const weigh = (counts: (item: A) => boolean): number =>
    latestFirst.reduce((sum, item, at) => sum + (counts(item) ? 0.95 ** at : 0), 0);
  return weigh(has) / (weigh(() => true) || 1);
}

function letterOf(subjects: ReadonlyArray<Subject>): Style['letter'] {
  // A name keeps its case, whatever the habit.
  const words = subjects.flatMap(({ summary }) => /^[\p{Lu}\p{Ll}]\p{Ll}+(?= |$)/u.exec(summary) ?? []);
  const upper = shareOf(words, (word) => /^\p{Lu}/u.test(word));
  if (words.length < (subjects[0]?.form ? 1 : 2)) return null;
  return upper > 0.6 ? 'upper' : upper < 0.4 ? 'lower' : null;
}

function widthOf(subjects: ReadonlyArray<Subject>): number {
  const widths = subjects
    .map(({ label, scope, summary }) => `${label && `${label}: `}${scope && `(${scope})`}${summary}`)
    .map((line) => line.replace(/ \(#\d+\)$/, '').length);
  if (widths.length >= LATEST && Math.max(...widths) <= 50) return 50;
  const usual = widths.toSorted((one, other) => one - other)[Math.floor((widths.length - 1) * 0.9)] ?? 0;
  return Math.min(100, Math.max(LINE_WIDTH, usual));
}

/** `commits` are the latest, newest first. */
export function styleOf(commits: ReadonlyArray<PastCommit>, rules: LintRules | null): Style {
  const all = subjectsOf(commits);
  const latest = all.slice(0, LATEST);
  const [usual = null] = byFrequency(latest.map((each) => each.form));
  const form = rules ? 'colon' : shareOf(latest, (each) => each.form === usual) >= 0.5 ? usual : null;
  const ofForm = latest.filter((each) => each.form === form);
  const isKind = ({ label }: Subject): boolean => kindNamed(label) !== null;
  const namesKind = !!rules || form === 'emoji' || shareOf(ofForm, isKind) >= 0.6;
  const fits = (each: Subject): boolean => each.form === form && (!namesKind || isKind(each));
  const [models, known] = [latest.filter(fits), all.filter(fits)];
  const scoped = shareOf(models, ({ scope }) => !!scope);
  const used = scoped >= 0.2 ? byFrequency(known.map(({ scope }) => scope)) : [];
  const scopes = rules?.scopes.length ? rules.scopes : used;
  return {
    form,
    namesKind,
    labels: rules?.types.length ? rules.types : byFrequency(known.map(({ label }) => label)),
    scopes: rules?.scope === 'forbidden' ? [] : scopes,
    needsScope: rules?.scope ? rules.scope === 'required' : scoped > 0.9,
    letter: rules?.letter ?? letterOf(models) ?? (form === 'colon' ? 'lower' : null),
    hasStop: !rules && shareOf(models, ({ summary }) => /[^.]\.(?: \(#\d+\))?$/.test(summary)) > 0.6,
    width: rules?.width ?? widthOf(models),
    rules,
  };
}
