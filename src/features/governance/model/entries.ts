import * as Either from 'effect/Either';
import { projectPath } from '../../../core/documents/paths.ts';
import { type Parsed, Problems } from '../../../core/documents/source.ts';
import { bullets, code, inline, page, section, table } from '../../../core/dossier/markdown.ts';
import { refuse } from '../../../core/ledger/decider.ts';
import { oneLine, plain, plural } from '../../../core/text.ts';
import { joinPath } from '../../../core/tree.ts';
import type { Advice } from '../../../core/work/records.ts';
import { type Debt, debtInOrder, type ProjectDecision, type ProjectEntry, type ProjectRecord } from './record.ts';
import type { Relevant } from './relevance.ts';

export const MOST = { typeChars: 40, titleChars: 200, reasonChars: 4000, paths: 50 } as const;

export type Mask = (text: string) => string;

export const tooMany = (flag: string, most: number, noun: string): Parsed<never> =>
  refuse('limit_exceeded', `${flag} takes ${plural(most, noun)} at most.`, 'Give fewer.');

export function typedText(flag: string, typed: string, mostChars: number, mask: Mask): Parsed<string> {
  if (typed.length > mostChars) return tooMany(flag, mostChars, 'character');
  const text = mask(plain(typed.toWellFormed())).trim();
  return text ? Either.right(text) : refuse('invalid_input', `${flag} is blank.`, 'Give it some text.');
}

export const typedLine = (flag: string, typed: string, mostChars: number, mask: Mask): Parsed<string> =>
  Either.map(typedText(flag, typed, mostChars, mask), (text) => oneLine(text, text.length));

/** Globs that are relative to the project's `directory`, as seen from the top of the repository. */
export function typedGlobs(typed: ReadonlyArray<string>, directory: string, mask: Mask): Parsed<ReadonlyArray<string>> {
  if (typed.length > MOST.paths) return tooMany('--path', MOST.paths, 'glob');
  const problems = new Problems('--path');
  const globs = typed.map((each, index) => {
    const [, not = '', glob = ''] = /^(!?)(.*)$/s.exec(plain(each.toWellFormed()).trim()) ?? [];
    if (!glob) problems.add(index + 1, 'The path is blank.', 'Give a file, a folder or a glob.');
    return mask(not + (joinPath(directory, projectPath(glob, index + 1, problems)) || '.'));
  });
  if (globs.length && globs.every((glob) => glob.startsWith('!'))) {
    problems.add(1, 'Exclusions alone match nothing.', 'Add a --path for them to be taken from.');
  }
  return problems.or([...new Set(globs)]);
}

const MOST_ADVISED = 8;
const ADVISED_REASON_CHARS = 300;
const ADVISED_PATHS = 3;

/** The line by which Assay knows an index as its own, and so as safe to replace. */
export const INDEX_MARK = "<!-- Rendered by Assay from the project's ledger. Edits are not kept. -->";

const COLUMNS = ['ID', 'Title', 'Reason', 'Paths', 'Work', 'Added'];

const cells = ({ id, title, reason, paths, work_id, at }: Debt | ProjectDecision): ReadonlyArray<string> => [
  ...[id, title, reason].map(inline),
  paths.map(code).join(', '),
  inline(work_id ?? ''),
  at.slice(0, 10),
];

export function renderDebtIndex({ debt }: ProjectRecord): string {
  const columns = [...COLUMNS, 'Type', 'Severity'];
  const row = (each: Debt): ReadonlyArray<string> => [...cells(each), inline(each.type), each.severity];
  const open = debtInOrder(debt).flatMap((each) => (each.resolved ? [] : [row(each)]));
  const closed = debt.flatMap((each) => {
    if (!each.resolved) return [];
    const { at, work_id, reason } = each.resolved;
    return [[...row(each), inline(`${at.slice(0, 10)}${work_id ? ` by ${work_id}` : ''}${reason && `: ${reason}`}`)]];
  });
  return page(
    '# Debt',
    INDEX_MARK,
    section('Open', table(columns, open) || 'None.'),
    section('Resolved', table([...columns, 'Resolved'], closed)),
  );
}

export function renderDecisionIndex({ decisions }: ProjectRecord): string {
  const standing = decisions.flatMap((each) => (each.superseded_by ? [] : [cells(each)]));
  const past = decisions.flatMap((each) => (each.superseded_by ? [[...cells(each), inline(each.superseded_by)]] : []));
  return page(
    '# Decisions',
    INDEX_MARK,
    section('Standing', table(COLUMNS, standing) || 'None.'),
    section('Superseded', table([...COLUMNS, 'Superseded by'], past)),
  );
}

function advised({ id, title, reason, paths }: ProjectEntry, ...notes: ReadonlyArray<string>): string {
  const more = paths.length > ADVISED_PATHS ? ['…'] : [];
  const about = [...notes.map(inline), ...paths.slice(0, ADVISED_PATHS).map(code), ...more].join(', ');
  const why = reason && `\n  Why: ${inline(oneLine(reason, ADVISED_REASON_CHARS))}`;
  return `${inline(id)}${about && ` (${about})`}: ${inline(title)}${why}`;
}

function advice(heading: string, lead: string, items: ReadonlyArray<string>): ReadonlyArray<Advice> {
  const rest = items.length > MOST_ADVISED ? `${items.length - MOST_ADVISED} more are not shown.` : '';
  const text = [lead, bullets(items.slice(0, MOST_ADVISED)), rest].filter(Boolean).join('\n\n');
  return items.length ? [{ heading, text }] : [];
}

/** An agent is told how much weight to give each kind, and nothing of debt that is gone. */
export const adviceOn = (
  { decisions, debt, resolved }: Relevant,
  reader: 'agent' | 'operator',
): ReadonlyArray<Advice> => [
  ...advice(
    'Decisions of the project',
    reader === 'agent' ? 'The project chose these earlier. Where the contract differs, the contract holds.' : '',
    decisions.map((each) => advised(each)),
  ),
  ...advice(
    'Known debt',
    reader === 'agent'
      ? 'These faults are on record. Fixing them is part of this work only if the contract says so.'
      : '',
    debt.map((each) => advised(each, each.severity, each.type)),
  ),
  ...advice(
    'Debt resolved',
    '',
    reader === 'agent' ? [] : resolved.map((each) => advised({ ...each, reason: each.resolved?.reason ?? '' })),
  ),
];
