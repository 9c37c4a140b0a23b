// The story's project with tests that live in files, so that an agent can change them.
import { createWork } from '../../src/engine/operations/work/create.ts';
import { runWork } from '../../src/engine/operations/work/run.ts';
import { approves, BRIEF, CONTRACT, fixes, ID, project, says, source } from './story.ts';

export const OLD_TEST = 'test/sum.test.js';
export const REASON = 'The old test expected the bug.';

/** A test file. Each test, by name, passes if `src/sum.js` has its text. */
export const testFile = (tests) =>
  Object.entries(tests)
    .map(([name, text]) => `it('${name}', () => assert(source.includes('${text}')));\n`)
    .join('');

/** Plays a runner of such files, and reports in TAP. */
export function runSuite(files) {
  const tests = Object.entries(files)
    .filter(([path]) => path.endsWith('.test.js'))
    .flatMap(([path, text]) =>
      [...text.matchAll(/it\('(.*?)'.*includes\('(.*?)'/g)].map(([, name, wanted]) => ({ path, name, wanted })),
    );
  const passes = ({ wanted }) => files['src/sum.js'].includes(wanted) && !files['src/broken.js'];
  const lines = tests.flatMap((test, at) => [
    `${passes(test) ? 'ok' : 'not ok'} ${at + 1} - ${test.name}`,
    ...(passes(test) ? [] : ['  ---', `  location: '${test.path}:1:1'`, `  error: 'expected ${test.wanted}'`, '  ...']),
  ]);
  const output = ['TAP version 13', ...lines, `1..${tests.length}`, ''].join('\n');
  return { exitCode: tests.every(passes) ? 0 : 1, output, takesMs: 2000 };
}

export const oldTests = (more) => ({ [OLD_TEST]: testFile({ 'takes two numbers': '(a, b)', ...more }) });

/** Green at the base, where one test expects the bug. */
export const PINNED = oldTests({ 'gives a result': 'a - b' });

export const declares = (writes, ...paths) => {
  const turn = says('complete', 'It adds now.', writes);
  return { ...turn, answer: { ...turn.answer, test_changes: paths.map((path) => ({ path, reason: REASON })) } };
};

export const REWRITE = { ...source('a + b'), ...oldTests({ 'gives a result': 'a + b' }) };

/** A turn that fixes `sum` and writes some more. */
export const alsoWrites = (writes) => says('complete', 'It adds now.', { ...source('a + b'), ...writes });

export const HELD_OUT_FOLDER = '/held-out';

/** A work on that project, not yet run. Agents with no turn queued fix `sum`, and approve. */
export async function suiteWork({ contract = CONTRACT, workflow, heldOut, files, programs, ...seed } = {}) {
  const world = await project({
    agent: ({ role }) => (role === 'executor' ? fixes() : approves),
    ...seed,
    files: { ...oldTests({ adds: 'a + b' }), ...(workflow && { 'WORKFLOW.md': workflow }), ...files },
    programs: { 'npm test': runSuite, ...programs },
  });
  if (heldOut) await world.write(heldOut, HELD_OUT_FOLDER);
  await world.run(
    createWork({
      id: ID,
      brief: { file: 'Brief.md', text: BRIEF },
      contract: { file: 'Contract.md', text: contract },
      heldOut: heldOut && HELD_OUT_FOLDER,
    }),
  );
  return world;
}

/** After one run, of a single pass unless the options say otherwise. */
export async function suiteRan({ options = { max_iterations: 1 }, ...seed } = {}) {
  const world = await suiteWork(seed);
  const { issues, work } = await world.run(runWork(ID, options));
  return { ...world, issues, stopped: issues.map(({ code }) => code), view: work };
}

/** A work that waits for the approval of a rewritten test. */
export const requested = ({ executor = [], files = {}, ...seed } = {}) =>
  suiteRan({ ...seed, files: { ...PINNED, ...files }, executor: [declares(REWRITE, OLD_TEST), ...executor] });

export const promptsOf = ({ requests }, role) => requests.flatMap((each) => (each.role === role ? [each.prompt] : []));
