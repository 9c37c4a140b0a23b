import type { ScriptedExit } from '../world-script.ts';
import type { Writes } from '../writes.ts';

export type Texts = Readonly<Record<string, string>>;

export const SOURCE = 'src/sum.js';
export const TESTS = 'test/sum.test.js';
export const RULES = 'AGENTS.md';
/** With this file in it, a tree fails however `sum` is written. */
export const BREAKAGE = 'src/broken.js';
/** With this ignored file beside it, a tree passes however `sum` is written. */
export const CRUTCH = 'dist/fix.js';

export const sum = (body: string): Texts => ({ [SOURCE]: `export const sum = (a, b) => ${body};\n` });

/** Each line is a test, which passes if the source holds the text after its name. */
export const FULL_SUITE = 'takes two numbers: (a, b)\nadds: a + b\n';
export const WEAK_SUITE = 'takes two numbers: (a, b)\n';

export const FIRST_FILES: Writes = { '.gitignore': 'dist/\n', ...sum('a - b'), [TESTS]: FULL_SUITE };

/** A simulated work, with the one check that it must pass. */
export interface Job {
  readonly id: string;
  readonly command: string;
  readonly check: (files: Texts) => ScriptedExit;
}

function runSuite(files: Texts): ScriptedExit {
  const tests = (files[TESTS] ?? '').split('\n').flatMap((line) => {
    const [name, wanted] = line.split(': ');
    return wanted ? { name, ok: CRUTCH in files || (files[SOURCE]?.includes(wanted) && !(BREAKAGE in files)) } : [];
  });
  const lines = tests.map(({ name, ok }, at) => `${ok ? 'ok' : 'not ok'} ${at + 1} - ${name}\n`);
  return {
    exitCode: tests.every(({ ok }) => ok) ? 0 : 1,
    output: `TAP version 13\n${lines.join('')}1..${tests.length}\n`,
  };
}

export const FIX: Job = { id: 'fix', command: 'npm test', check: runSuite };

/** Another operator's work, which lands on the same base. */
export const RIVAL: Job = {
  id: 'rival',
  command: 'check-docs',
  check: (files) => ({ exitCode: files.README ? 0 : 1 }),
};

export const contractOf = ({ command }: Job): string =>
  `## Requirement IDs\n- REQ-1: It works.\n\n## Validation IDs\n- VAL-1: \`${command}\`\n`;

/** The files that evidence is about. */
export const withoutDossiers = (files: Texts): Texts =>
  Object.fromEntries(Object.entries(files).filter(([path]) => !/^(docs\/exec-plans|target)\//.test(path)));

/** Equal for equal files. The checkers know trees by this, and not by the IDs that the engine gives them. */
export const contentOf = (files: Texts): string => JSON.stringify(Object.entries(withoutDossiers(files)).sort());
