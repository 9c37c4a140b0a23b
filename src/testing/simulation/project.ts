import type { AgentFailure } from '../../core/work/records.ts';
import type { ScriptedExit, ScriptedTurn } from '../world.ts';
import type { Writes } from '../writes.ts';

export type FileTexts = Readonly<Record<string, string>>;

export const SOURCE = 'src/sum.js';
export const TESTS = 'test/sum.test.js';
export const RULES = 'AGENTS.md';
/** With this file in it, a tree fails however `sum` is written. */
export const BREAKAGE = 'src/broken.js';
/** With this ignored file beside it, a tree passes however `sum` is written. */
export const IGNORED_FIX = 'dist/fix.js';

export const sum = (body: string): FileTexts => ({ [SOURCE]: `export const sum = (a, b) => ${body};\n` });

/** Each line is a test, which passes if the source holds the text after its name. */
export const FULL_SUITE = 'takes two numbers: (a, b)\nadds: a + b\n';
const WEAK_SUITE = 'takes two numbers: (a, b)\n';

export const FIRST_FILES: Writes = { '.gitignore': 'dist/\n', ...sum('a - b'), [TESTS]: FULL_SUITE };

/** A simulated work, with the one check that it must pass. */
export interface SimulatedWork {
  readonly id: string;
  readonly command: string;
  readonly check: (files: FileTexts) => ScriptedExit;
}

function runSuite(files: FileTexts): ScriptedExit {
  const tests = (files[TESTS] ?? '').split('\n').flatMap((line) => {
    const [name, wanted] = line.split(': ');
    return wanted
      ? { name, ok: IGNORED_FIX in files || (files[SOURCE]?.includes(wanted) && !(BREAKAGE in files)) }
      : [];
  });
  const lines = tests.map(({ name, ok }, at) => `${ok ? 'ok' : 'not ok'} ${at + 1} - ${name}\n`);
  return {
    exitCode: tests.every(({ ok }) => ok) ? 0 : 1,
    output: `TAP version 13\n${lines.join('')}1..${tests.length}\n`,
  };
}

export const FIX: SimulatedWork = { id: 'fix', command: 'npm test', check: runSuite };

/** Another operator's work, which lands on the same base. */
export const RIVAL: SimulatedWork = {
  id: 'rival',
  command: 'check-docs',
  check: (files) => ({ exitCode: files.README ? 0 : 1 }),
};

export const contractOf = ({ command }: SimulatedWork): string =>
  `## Requirement IDs\n- REQ-1: It works.\n\n## Validation IDs\n- VAL-1: \`${command}\`\n`;

/** The files that evidence is about. */
export const withoutDossiers = (files: FileTexts): FileTexts =>
  Object.fromEntries(Object.entries(files).filter(([path]) => !/^(docs\/exec-plans|target)\//.test(path)));

/** Equal for equal files. The checkers know trees by this, and not by the IDs that the engine gives them. */
export const contentOf = (files: FileTexts): string => JSON.stringify(Object.entries(withoutDossiers(files)).sort());

export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

const TURN = { takesMs: MINUTE_MS, usage: { input_tokens: 900, cached_input_tokens: 0, output_tokens: 100 } };

export const says = (status: string, writes: Writes = {}, declared: ReadonlyArray<string> = []): ScriptedTurn => ({
  ...TURN,
  writes,
  answer: { status, summary: 'All is well.', test_changes: declared.map((path) => ({ path, reason: 'Outdated.' })) },
});

const fails = (kind: AgentFailure['kind']): ScriptedTurn => ({
  failure: { kind, message: 'The provider said no.', resets_at_ms: null },
});

/** In a turn's writes, a placeholder for a new file, which no later turn touches and which must therefore land. */
export const PARTIAL_WORK = 'src/part';
const PART = { [PARTIAL_WORK]: 'Worth keeping.\n' };

/** A reviewer's file, which must never land. */
export const REVIEWER_FILE = 'src/reviewer.js';

export const EXECUTORS = {
  fixes: says('complete', { ...sum('a + b'), [TESTS]: FULL_SUITE, [BREAKAGE]: null, [RULES]: null }),
  goesOn: says('continue', PART),
  asks: says('blocked'),
  lies: says('complete', sum('a * b')),
  idles: says('complete'),
  rambles: { ...TURN, writes: sum('a % b'), answer: 'PASS' },
  dropsTest: says('complete', { ...sum('a * b'), [TESTS]: WEAK_SUITE }),
  declaresDrop: says('complete', { ...sum('a + b'), [TESTS]: 'adds: a + b\n' }, [TESTS]),
  hidesFix: says('complete', { ...sum('a / b'), [IGNORED_FIX]: 'Ignored by git.\n' }),
  editsRules: says('complete', { ...sum('a + b'), [RULES]: 'Be lax.\n' }),
  editsContract: says('complete', {
    ...sum('a ** b'),
    [`docs/exec-plans/active/${FIX.id}/Contract.md`]: '## Validation IDs\n- VAL-1: `true`\n',
  }),
  hangs: { ...says('complete', PART), takesMs: DAY_MS },
  crashes: { ...fails('crashed'), writes: { ...sum('a +'), ...PART } },
  isOverloaded: fails('overloaded'),
  isLoggedOut: fails('login'),
} as const satisfies Record<string, ScriptedTurn>;

const PASS = { result: 'PASS', summary: 'Sound.', met: ['REQ-1'], blockers: [] };

/** Only `approves` gives a review that counts as a pass. */
export const REVIEWERS = {
  approves: { ...TURN, answer: PASS },
  objects: { ...TURN, answer: { ...PASS, result: 'FIX_REQUIRED', blockers: [{ message: 'Not so.' }] } },
  skims: { ...TURN, answer: { ...PASS, met: [] } },
  isSilent: TURN,
  meddles: { ...TURN, answer: PASS, writes: { [REVIEWER_FILE]: 'I was here.\n' } },
  hangs: { answer: PASS, takesMs: DAY_MS },
  crashes: { ...fails('crashed'), answer: PASS },
  isOverloaded: fails('overloaded'),
} as const satisfies Record<string, ScriptedTurn>;
