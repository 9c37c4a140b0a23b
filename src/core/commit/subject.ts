// The parts of a commit's subject, and the kinds of change that its label may name.

/** The first spelling of each is that of Conventional Commits. */
const SPELLINGS = {
  feat: ['feat', 'feature', 'feature request', 'new', 'enhancement', '✨', ':sparkles:'],
  fix: ['fix', 'bug', 'bugfix', 'bug report', 'hotfix', '🐛', ':bug:'],
  docs: ['docs', 'doc', '📝', ':memo:'],
  test: ['test', 'tests', '✅', ':white_check_mark:'],
  refactor: ['refactor', 'ref', '♻', ':recycle:'],
  perf: ['perf', 'performance', '⚡', ':zap:'],
  style: ['style', '🎨', ':art:'],
  build: ['build', 'deps', 'dev deps', '📦', ':package:'],
  ci: ['ci', 'actions', '👷', ':construction_worker:'],
  chore: ['chore', 'meta', 'misc', 'maint', '🔧', ':wrench:'],
} as const;

export type Kind = keyof typeof SPELLINGS;

export const KINDS = Object.keys(SPELLINGS) as ReadonlyArray<Kind>;

export const spellingsOf = (kind: Kind): ReadonlyArray<string> => SPELLINGS[kind];

export const kindNamed = (label: string): Kind | null =>
  KINDS.find((kind) => spellingsOf(kind).includes(label.toLowerCase().replace('\ufe0f', ''))) ?? null;

/** `fix(csv): …` or `net/http: …`; `[Fix] …` or `[csv] …`; `🐛 …`. */
export type Form = 'colon' | 'bracket' | 'emoji';

export interface Subject {
  readonly form: Form | null;
  /** A kind of change, or an area of the code. Empty without a form. */
  readonly label: string;
  readonly scope: string;
  readonly isBreaking: boolean;
  /** One that the subject begins with, such as `ABC-12` or `#12`. */
  readonly ticket: string;
  readonly summary: string;
}

const TICKET = /^\[?((?!(?:UTF|ISO|SHA|AES|CVE)-)[A-Z][A-Z\d]+-\d+|gh-\d+|#\d+)(?:\]:?|:| -)?\s+(?=\S)/;
const FORMS: ReadonlyArray<readonly [Form, RegExp]> = [
  ['emoji', /^(?<label>\p{Extended_Pictographic}\ufe0f?|:[a-z_]+:)\s*(?=\S)/u],
  ['colon', /^(?<label>[\w@./*{}-]+(?:, ?[\w./*{}-]+)*)(?:\((?<scope>[^()]+)\))?(?<bang>!)?: +(?=\S)/],
  ['bracket', /^\[(?<label>\w[\w ./,-]*)\]:? *(?=\S)/],
];

export function parseSubject(line: string): Subject {
  const [before = '', first] = TICKET.exec(line) ?? [];
  const labelled = line.slice(before.length);
  const [form = null, pattern] = FORMS.find(([, each]) => each.test(labelled)) ?? [];
  const match = pattern?.exec(labelled);
  const { label = '', scope = '', bang } = match?.groups ?? {};
  const rest = labelled.slice(match?.[0].length);
  const [after = '', second = ''] = first ? [] : (TICKET.exec(rest) ?? []);
  return { form, label, scope, isBreaking: !!bang, ticket: first ?? second, summary: rest.slice(after.length) };
}
