// One small project and one work in it, shared by the engine, core, property and golden tests.
import { readHistory } from '../../src/engine/ledger/history.ts';
import { createWork } from '../../src/engine/operations/work/create.ts';
import { runWork } from '../../src/engine/operations/work/run.ts';
import { createWorld } from '../../src/testing/world.ts';

export const ID = 'fix-sum';
export const BRANCH = `codex/${ID}`;
export const DOSSIER = `docs/exec-plans/active/${ID}`;
export const MINUTE_MS = 60_000;

export const BRIEF = '# Make sum add\n\n`sum(2, 3)` gives -1. It should give 5.\n';
export const CONTRACT = `# Contract

## Requirement IDs
- REQ-1: \`sum\` adds its arguments.
- REQ-2: Its signature stays as it is.

## Validation IDs
- VAL-1: \`npm test\`
  - covers: REQ-1
`;

/** For a test that counts runs, or that needs a change which no test shows. */
export const NO_PROOF = '## Guard Modules\n- witness: off\n- mutants: off\n\n';

export const source = (body) => ({ 'src/sum.js': `export const sum = (a, b) => ${body};\n` });

/** With this file in it, a tree fails however `sum` is written. */
export const BREAKAGE = { 'src/broken.js': 'throw new Error();\n' };

export const isSound = (files) => Boolean(files['src/sum.js']?.includes('a + b')) && !files['src/broken.js'];

const tap = (...lines) => ['TAP version 13', ...lines, '1..1', ''].join('\n');
export const npmTest = (files) =>
  isSound(files)
    ? { exitCode: 0, output: tap('ok 1 - adds'), takesMs: 2000 }
    : { exitCode: 1, output: tap('not ok 1 - adds', '# sum(2, 3) is not 5'), takesMs: 2000 };

const TURN = { takesMs: MINUTE_MS, usage: { input_tokens: 900, cached_input_tokens: 400, output_tokens: 100 } };

export const says = (status, summary, writes = {}) => ({ ...TURN, writes, answer: { status, summary } });
export const fixes = (body = 'a + b') => says('complete', 'It adds now.', source(body));
export const bluffs = (body = 'a * b') => says('complete', 'All tests pass.', source(body));
export const fails = (kind, resets_at_ms = null) => ({
  failure: { kind, message: 'The provider said no.', resets_at_ms },
});

export const approves = {
  ...TURN,
  answer: { result: 'PASS', summary: 'The fix is general.', met: ['REQ-1', 'REQ-2'] },
};
export const objects = (message = 'The operands are coerced.') => ({
  ...TURN,
  answer: { result: 'FIX_REQUIRED', summary: 'Nearly.', met: ['REQ-1'], blockers: [{ requirement: 'REQ-2', message }] },
});

/** The project, with its turns queued and no work yet. */
export async function project({ executor = [], reviewer = [], files = {}, programs = {}, agent = undefined } = {}) {
  const world = await createWorld({
    files: { '.gitignore': 'dist/\n.env\n', 'README.md': '# sum\n', ...source('a - b'), ...files },
    programs: { 'npm test': npmTest, ...programs },
    agent,
  });
  world.script('executor', ...executor);
  world.script('reviewer', ...reviewer);
  return {
    ...world,
    history: () => world.run(readHistory(ID)),
    /** The codes with which an operation is refused or stops short. None, if it succeeds. */
    codes: (operation) =>
      world
        .run(operation)
        .catch((error) => (error.issues ? error : Promise.reject(error)))
        .then(({ issues = [] }) => issues.map(({ code }) => code)),
  };
}

export async function created({ brief = BRIEF, contract = CONTRACT, ...seed } = {}) {
  const world = await project(seed);
  const documents = { brief: { file: 'Brief.md', text: brief }, contract: { file: 'Contract.md', text: contract } };
  await world.run(createWork({ id: ID, ...documents }));
  return world;
}

/** After one run, which by default ends ready to merge. */
export async function ran({ options = {}, ...seed } = {}) {
  const world = await created({ executor: [fixes()], reviewer: [approves], ...seed });
  const { issues, work } = await world.run(runWork(ID, options));
  return { ...world, stopped: issues.map(({ code }) => code), view: work };
}

export const dataOf = (events, type) => events.filter((event) => event.type === type).map(({ data }) => data);
