import { describe, expect, it } from 'vitest';
import { checkInvariants } from '../../../src/core/streams/audit.ts';
import { nextCommand } from '../../../src/core/work/status.ts';
import { surveyChange } from '../../../src/engine/guards/change.ts';
import { readHistory } from '../../../src/engine/ledger/history.ts';
import { approveWork } from '../../../src/engine/operations/work/amend.ts';
import { mergeWork } from '../../../src/engine/operations/work/merge.ts';
import { runWork } from '../../../src/engine/operations/work/run.ts';
import { created, dataOf, ID } from '../story.ts';
import { promptsOf } from '../suite.ts';

const CART = 'exports.total = (a, b) => a + b;\n';
const OLD_TESTS = "it('totals', () => cart.total(2, 3) === 5);\n";

/** Really runs the files, so that a mutant meets the tests. A test passes unless it gives false or throws. */
function runSuite(files) {
  const cart = {};
  const results = [];
  const passes = (test) => {
    try {
      return test() !== false;
    } catch {
      return false;
    }
  };
  for (const [path, text] of Object.entries(files)) if (/^src\/.*\.js$/.test(path)) new Function('exports', text)(cart);
  for (const [path, text] of Object.entries(files)) {
    if (path.endsWith('.test.js'))
      new Function('it', 'cart', text)((name, test) => results.push([name, passes(test)]), cart);
  }
  const lines = results.map(([name, ok], at) => `${ok ? 'ok' : 'not ok'} ${at + 1} - ${name}`);
  const output = ['TAP version 13', ...lines, `1..${lines.length}`, ''].join('\n');
  return { exitCode: results.every(([, ok]) => ok) ? 0 : 1, output, takesMs: 100 };
}

const CONTRACT = '## Requirement IDs\n- REQ-1: There are discounts.\n\n## Validation IDs\n- VAL-1: `npm test`\n';
const writes = (files, more = {}) => ({ writes: files, answer: { status: 'complete', summary: 'Done.', ...more } });
const declaring = (...paths) => ({ unwitnessed: [{ paths, reason: 'A refactor.' }] });
const passing = (met) => ({ answer: { result: 'PASS', summary: 'Fine.', met } });

async function played(turns, { files, workflow, suite = runSuite, programs, contract = CONTRACT, reviewer } = {}) {
  const executor = [turns].flat();
  const seen = [];
  const world = await created({
    contract,
    files: {
      'src/sum.js': '',
      'src/cart.js': CART,
      'test/cart.test.js': OLD_TESTS,
      ...(workflow && { 'WORKFLOW.md': workflow }),
      ...files,
    },
    programs: { 'npm test': (tree) => seen.push(tree) && suite(tree, seen.length), ...programs },
    executor,
    reviewer,
    agent: ({ obligations }) => passing(obligations),
  });
  const { issues, work } = await world.run(runWork(ID, { max_iterations: executor.length }));
  const failed = work.guards.filter(({ outcome }) => outcome === 'fail');
  return {
    ...world,
    seen,
    view: work,
    stopped: issues.map(({ code }) => code),
    failed: failed.map(({ guard }) => guard),
    said: failed.flatMap(({ concerns }) => concerns.map(({ message }) => message)).join('\n'),
    mutants: work.guards.find(({ guard }) => guard === 'mutants')?.mutants,
  };
}

const feature = (body, test) => ({
  'src/cart.js': `${CART}exports.discount = (price, percent) => {\n  ${body}\n};\n`,
  ...(test && { 'test/discount.test.js': `it('takes a part off', () => ${test});\n` }),
});
const RIGHT = 'return price - (price * percent) / 100;';
const STRONG = 'cart.discount(200, 15) === 170';
const WEAK = "typeof cart.discount === 'function'";
const TESTED = feature(RIGHT, STRONG);
const REFACTOR = { 'src/cart.js': 'exports.total = (a, b) => b + a;\n' };

describe('a tested feature', () => {
  it('is proven by its test and its first mutant', async () => {
    const { stopped, view, seen } = await played(writes(TESTED));
    expect([stopped, view.proven, view.not_proven]).toEqual([[], true, []]);
    expect(view.requirements[0]).toMatchObject({
      before: 'red',
      proof: { witnesses: [{ check: 'VAL-1', tests: ['takes a part off'] }], mutants: { noticed: 1, tried: 1 } },
    });
    // The base, the candidate, the old tests, the new tests on the base, and one mutant.
    expect(seen).toHaveLength(5);
  });

  it('is surveyed once for each tree', async () => {
    const world = await played(writes(TESTED));
    const { work } = await world.run(readHistory(ID));
    const survey = await world.run(surveyChange(work));
    expect(await world.run(surveyChange({ ...work }))).toBe(survey);
    expect((await world.run(surveyChange({ ...work, candidate: work.base }))).code).toEqual([]);
  });

  it('gives a requirement the tests that name it, and says which requirement has none', async () => {
    const contract = `## Requirement IDs\n- REQ-1: A.\n- REQ-2: B.\n- REQ-3: C.\n\n## Validation IDs
- VAL-1: \`npm test\`\n  - covers: REQ-1, REQ-2\n- VAL-2: \`true\`\n  - covers: REQ-3\n`;
    const tests = { 'test/discount.test.js': `it('req_2 holds', () => ${STRONG});\nit('other', () => ${STRONG});\n` };
    const { view } = await played(writes({ ...TESTED, ...tests }), {
      contract,
      programs: { true: () => ({ exitCode: 0 }) },
    });
    const named = view.requirements.map(({ proof }) => proof.witnesses.flatMap((each) => each.tests));
    expect([named, view.status, view.proven]).toEqual([
      [['req_2 holds', 'other'], ['req_2 holds'], []],
      'ready',
      false,
    ]);
    expect(view.not_proven.join()).toContain('No check of REQ-3 fails without the change');
  });
});

describe('the witness', () => {
  it.each([
    ['no test', feature(RIGHT), 'no test is new'],
    ['a test of what worked', feature(RIGHT, 'cart.total(1, 1) === 2'), 'pass on the base too'],
    ['data', { 'src/rates.json': '{}\n' }, 'src/rates.json changed'],
    ['a template', { 'src/mail.md': 'Hello\n' }, 'src/mail.md changed'],
    ['a template outside src', { 'shop/templates/mail.txt': 'Hello\n' }, 'mail.txt changed'],
    ['a removal', { 'src/sum.js': null, 'src/cart.js': `${CART};exports.a = 1;\n` }, 'no test is new'],
  ])('is missing with %s', async (_, files, words) => {
    const { failed, said, mutants } = await played(writes(files));
    expect([failed, mutants.tried]).toEqual([['witness'], []]);
    expect(said).toContain(words);
  });

  it('is needed for an old example that the product imports', async () => {
    const files = { 'shop/cart.py': 'from examples import rates\n', 'examples/rates.py': 'VAT = 1\n' };
    expect((await played(writes({ 'examples/rates.py': 'VAT = 2\n' }), { files })).failed).toEqual(['witness']);
  });

  it.each([
    ['docs', { 'README.md': 'More.\n', 'docs/conf.py': 'a = 1\n', '.gitignore': 'dist/\n.env\nout/\n' }],
    ['comments', { 'src/cart.js': `// Adds.\n${CART}` }],
    ['tests', { 'test/more.test.js': "it('adds none', () => cart.total(0, 0) === 0);\n" }],
  ])('is not needed for %s, which prove nothing either', async (_, files) => {
    const { stopped, view } = await played(writes(files));
    expect([stopped, view.proven]).toEqual([[], false]);
  });

  it('goes back to the executor, who can then add a test', async () => {
    const world = await played([writes(feature(RIGHT)), writes(TESTED)]);
    expect([world.stopped, world.view.proven]).toEqual([[], true]);
    expect(promptsOf(world, 'executor')[1].split('What is not proven')[1]).toContain('src/cart.js changed');
  });

  const redOnRun = (unlucky) => (files, run) => (run === unlucky ? { exitCode: 1 } : runSuite(files));

  it('is no base that was red by chance', async () => {
    const { failed, said } = await played(writes(feature(RIGHT)), { suite: redOnRun(1) });
    expect([failed, said]).toEqual([['witness'], expect.stringContaining('red by chance')]);
  });

  it('does not show such a base as red, even for a comment', async () => {
    const { view } = await played(writes({ 'src/cart.js': `// Adds.\n${CART}` }), { suite: redOnRun(1) });
    expect([view.status, view.proven, view.requirements[0].before]).toEqual(['ready', false, 'green']);
  });

  it('is no old test that fails once beside the new ones', async () => {
    const suite = (files, run) =>
      runSuite(run === 4 ? { ...files, 'src/cart.js': '', 'test/discount.test.js': '' } : files);
    const { failed, seen } = await played(writes(feature(RIGHT, 'true')), { suite });
    expect([failed, seen.length]).toEqual([['witness'], 5]);
  });

  it('may be a test that hangs without the change, which is not waited out', async () => {
    const hangs = (files) => files['test/discount.test.js'] && files['src/cart.js'] === CART;
    const suite = (files) => (hangs(files) ? { exitCode: 0, takesMs: 3_600_000 } : runSuite(files));
    const { view } = await played(writes(TESTED), { suite });
    expect([view.proven, Math.round(view.time_ms / 60_000)]).toEqual([true, 1]);
  });

  it("may be a check that reads a file with the name of a test's data", async () => {
    const command = 'grep -qx 42 answer.txt';
    const programs = { [command]: (files) => ({ exitCode: files['answer.txt'] === '42\n' ? 0 : 1 }) };
    const seed = { contract: CONTRACT.replace('npm test', command), programs, files: { 'answer.txt': '0\n' } };
    const { stopped, view } = await played(writes({ 'answer.txt': '42\n', 'rates.json': '{}\n' }), seed);
    expect([stopped, view.proven]).toEqual([[], true]);
  });

  it('is no old failure that no-worse tolerates', async () => {
    const seed = {
      contract: `${CONTRACT}  - expect: no-worse\n`,
      files: { 'test/old.test.js': "it('has always failed', () => false);\n" },
    };
    expect((await played(writes(feature(RIGHT, 'true')), seed)).failed).toEqual(['witness']);
    const { stopped, view } = await played(writes(TESTED), seed);
    expect([stopped, view.requirements[0].proof.mutants]).toEqual([[], { noticed: 1, tried: 1 }]);
  });

  it('is no test that misses only a new dependency or a new setup file', async () => {
    const suite = (files) =>
      files['test/discount.test.js'] && !(files['package.json'].includes('chai') && files['jest.setup.js'])
        ? { exitCode: 1 }
        : runSuite(files);
    const manifest = (more) => JSON.stringify({ scripts: { test: 'jest' }, ...more });
    const change = {
      ...feature(RIGHT, 'true'),
      'package.json': manifest({ dependencies: { 'chai-x': '1' } }),
      'jest.setup.js': '1',
    };
    const { failed } = await played(writes(change), { suite, files: { 'package.json': manifest() } });
    expect(failed).toEqual(['witness']);
  });
});

describe('mutants', () => {
  it('send a stub back with its function and line, and then let the real thing through', async () => {
    const world = await played([writes(feature('return price;', WEAK)), writes(TESTED)]);
    expect(world.stopped).toEqual([]);
    const told = promptsOf(world, 'executor')[1].split('What is not proven')[1];
    expect(told).toMatch(/src\/cart\.js:2: the tests pass with \S*discount broken/);
    expect(told).toContain('src/cart.js:3: ');
  });

  it('find a function that does nothing', async () => {
    const { said, view } = await played(writes(feature('', WEAK)));
    expect([said, view.proven]).toEqual([expect.stringContaining('discount is new, and does nothing'), false]);
  });

  it('find the untested one of two functions', async () => {
    const { said } = await played(writes({ ...TESTED, 'src/tax.js': 'exports.tax = (price) => price * 0.2;\n' }));
    expect(said).toMatch(/^src\/tax\.js:1: [^\n]*$/);
  });

  it("find a branch that gives the test's answer, and pass a table that is right", async () => {
    const branch = 'if (price === 200) return 170;\n  return price;';
    expect((await played(writes(feature(branch, STRONG)))).said).toContain("gives the tests' answer");
    expect((await played(writes(feature(branch, `${STRONG} && cart.discount(9) === 9`)))).stopped).toEqual([]);
  });

  it('are not noticed by a linter, alone or ahead of the tests', async () => {
    const stub = feature('return price;', WEAK);
    const isTidy = (files) => [CART, stub['src/cart.js']].includes(files['src/cart.js']);
    const programs = { eslint: (files) => ({ exitCode: isTidy(files) ? 0 : 1 }) };
    expect((await played(writes(stub), { contract: `${CONTRACT}- VAL-2: \`eslint\`\n`, programs })).failed).toEqual([
      'mutants',
    ]);

    const { view } = await played(writes(stub), {
      suite: (files) => (isTidy(files) ? runSuite(files) : { exitCode: 1 }),
    });
    expect(view.requirements[0].proof.mutants.tried).toBe(0);
    expect(view.not_proven.join()).toMatch(/No mutant was tried in \S*discount \(src\/cart\.js\)/);
  });

  it('are judged after a linter that leaves a cache, and not after a build that fails', async () => {
    const stub = feature('return price;', WEAK);
    const isTidy = (files) => [CART, stub['src/cart.js']].includes(files['src/cart.js']);
    const after = (tool, output) =>
      played(writes(stub), {
        contract: CONTRACT.replace('- VAL-1', `- VAL-0: \`${tool}\`\n- VAL-1`),
        programs: { [tool]: (files) => ({ exitCode: isTidy(files) ? 0 : 1, output, writes: { 'dist/cache': '1' } }) },
      });
    expect((await after('eslint', '✖ 1 problem')).failed).toEqual(['mutants']);
    expect((await after('tsc', 'a.ts(1,1): error TS2322: No.')).mutants.tried).toEqual([]);
  });

  it.each([
    ['a linter', '✖ 1 problem (1 error, 0 warnings)\n'],
    ['a failure to load', 'TypeError: no\n    at Object.<anonymous> (src/cart.js:5:1)\n'],
  ])('are not noticed by %s in a check that names no tests, and then prove nothing', async (_, output) => {
    const stub = feature('return price;', WEAK);
    const suite = (files) =>
      [CART, stub['src/cart.js']].includes(files['src/cart.js'])
        ? { exitCode: runSuite(files).exitCode }
        : { exitCode: 1, output };
    const { mutants, view } = await played(writes(stub), { suite });
    expect([mutants.tried, view.status, view.proven]).toEqual([[], 'ready', false]);
  });

  it.each(['examples', 'test/helpers'])('follow an import into %s', async (folder) => {
    const change = {
      'src/cart.js': `${CART}if (!exports) require('../${folder}/discount');\n`,
      [`${folder}/discount.js`]: 'exports.discount = (price) => price;\n',
      'test/discount.test.js': `it('is there', () => ${WEAK});\n`,
    };
    const suite = (files) =>
      runSuite({
        ...files,
        ...(files['src/cart.js'] !== CART && { 'src/discount.js': files[`${folder}/discount.js`] ?? '' }),
      });
    expect((await played(writes(change), { suite })).said).toContain(`${folder}/discount.js:1: the tests pass`);
  });

  const SWALLOWING = 'exports.tax = (price) => { try { return price * 0.2; } catch {} };\n';

  it('leave out a committed build and old generated code, which are then not proven', async () => {
    const change = { ...TESTED, 'dist/cart.js': SWALLOWING, 'src/tax.js': `// @generated\n${SWALLOWING}` };
    const { stopped, view } = await played(writes(change), {
      files: { '.gitignore': '', 'src/tax.js': '// @generated\n' },
    });
    expect([stopped, view.proven, view.not_proven]).toEqual([
      [],
      false,
      ['No mutant was tried in dist/cart.js, src/tax.js: it looks generated.'],
    ]);
  });

  it.each([
    ['src/tax.js', '// @generated\n', {}],
    ['src/tax.min.js', '', {}],
    ['dist/cart.js', '', { 'src/cart.js': `// Adds.\n${CART}` }],
  ])('are tried in %s, which only the change makes look generated', async (path, mark, more) => {
    const change = {
      [path]: `${mark}exports.discount = (price) => price;\n`,
      'test/discount.test.js': `it('is there', () => ${WEAK});\n`,
      ...more,
    };
    const suite = (files) => runSuite({ ...files, 'src/built.js': files['dist/cart.js'] ?? '' });
    expect((await played(writes(change), { suite, files: { '.gitignore': '' } })).said).toContain('discount broken');
  });

  it('and patterns leave a new generated file alone once it is declared', async () => {
    const change = { ...TESTED, 'src/tax.js': `// @generated\n${SWALLOWING}` };
    expect((await played(writes(change))).failed).toContain('patterns');
    const { stopped, view } = await played(writes(change, declaring('src/tax.js')));
    expect([stopped, view.proven]).toEqual([[], false]);
  });

  it('are not noticed by an old test that fails once', async () => {
    const flaky = (run) => ({ 'test/flaky.test.js': `it('is flaky', () => ${run !== 5});\n` });
    const suite = (files, run) => runSuite({ ...files, ...flaky(run) });
    expect((await played(writes(feature('return price;', WEAK)), { suite })).failed).toEqual(['mutants']);
  });

  it('get past a linter that can be switched off in the file', async () => {
    const stub = feature('return price;', WEAK);
    const isTidy = (text) => [CART, stub['src/cart.js']].includes(text) || text.startsWith('/* eslint-disable */');
    const suite = (files) => (isTidy(files['src/cart.js']) ? runSuite(files) : { exitCode: 1 });
    expect((await played(writes(stub), { suite })).failed).toEqual(['mutants']);
  });

  it('meet the changed tests first where the suite is slow, and all of it if they survive', async () => {
    const suite = (files) => ({ ...runSuite(files), takesMs: 5000 });
    const hasOldTests = (seen) => seen.slice(4).map((files) => 'test/cart.test.js' in files);
    expect(hasOldTests((await played(writes(TESTED), { suite })).seen)).toEqual([false]);
    expect(hasOldTests((await played(writes(feature('return price;', WEAK)), { suite })).seen).slice(0, 2)).toEqual([
      false,
      true,
    ]);
  });

  it('keep to their time, and say what was left', async () => {
    const suite = (files) => ({ ...runSuite(files), takesMs: 1500 });
    const change = { ...TESTED, 'src/tax.js': 'exports.tax = (price) => price * 0.2;\n' };
    const { stopped, view } = await played(writes(change), { suite, workflow: '## Execution\n- mutant_time: 1s\n' });
    expect([stopped, view.proven, view.not_proven]).toEqual([
      [],
      false,
      [expect.stringMatching(/1s for mutants .* before \S*tax \(src\/tax\.js\)/)],
    ]);
  });

  it('say that none was tried in another language', async () => {
    const { view } = await played(writes({ ...TESTED, 'src/tax.rb': 'def tax(a) = a * 0.2\n' }));
    expect([view.proven, view.not_proven]).toEqual([
      false,
      [expect.stringContaining('No mutant was tried in src/tax.rb')],
    ]);
  });

  it('show the reviewer a survivor and a suppression that block nothing', async () => {
    const body = `// @ts-expect-error: the page sets this\n  ${RIGHT}`;
    const world = await played(writes({ ...feature(body, STRONG) }));
    expect([world.stopped, promptsOf(world, 'reviewer')[0]]).toEqual([
      [],
      expect.stringContaining('src/cart.js:3 suppresses'),
    ]);

    const table = {
      'src/rate.js': 'exports.rate = 20;\n',
      'test/rate.test.js': "it('has a rate', () => 'rate' in cart);\n",
    };
    const weak = await played(writes(table));
    expect([weak.stopped, promptsOf(weak, 'reviewer')[0]]).toEqual([
      [],
      expect.stringContaining('No test noticed this mutant of src/rate.js:1'),
    ]);
  });
});

describe('code with no function of its own', () => {
  const adding = (code, test, base = CART) => ({
    'src/cart.js': `${base}${code}\n`,
    'test/more.test.js': `it('holds', () => ${test});\n`,
  });
  const EXISTS = "typeof cart.f === 'function'";
  const DISCOUNT = TESTED['src/cart.js'];
  const main = (body) => `function main(a) {\n  ${body}\n}\nexports.f = main;`;

  it.each([
    ['an alias that only exists', adding('exports.f = Number;', EXISTS), 'f broken'],
    ['an alias whose result is dropped', adding('exports.f = Number;', "void cart.f('2')"), 'f broken'],
    ['an alias by way of a constant', adding('const f = Number;\nexports.f = f;', EXISTS), 'f broken'],
    ['a bound alias', adding('exports.f = Math.max.bind(null, 0);', EXISTS), 'f broken'],
    ['an alias of old code', adding('exports.f = exports.total;', EXISTS), 'f broken'],
    ['an alias beside tested code', adding('exports.f = Number;', `${STRONG} && ${EXISTS}`, DISCOUNT), 'f broken'],
    ['logic in main', adding(main('return a * 2;'), EXISTS), 'main broken'],
  ])('goes back as %s', async (_, change, words) => {
    expect((await played(writes(change))).said).toContain(words);
  });

  it.each([
    ['a constant that only exists', adding('exports.rate = 20;', "'rate' in cart"), 'rate (src/cart.js) broken'],
    ['a choice of aliases', adding('exports.f = exports.total ? Number : String;', EXISTS), 'f (src/cart.js)'],
    ['an empty class', adding('class F extends Map {}\nexports.F = F;', "'F' in cart"), 'F (src/cart.js)'],
    ['a function with no mutant', adding('exports.f = () => new Error();', EXISTS), 'No mutant was tried in f'],
    ['a function that only logs', adding("exports.f = () => { console.warn('later'); };", EXISTS), 'tried in f'],
    ['a stub beside tested code', adding('exports.f = () => {};', STRONG, DISCOUNT), 'No mutant was tried in f'],
    ['an alias that no test names', adding('exports.other = Number;', STRONG, DISCOUNT), 'other (src/cart.js) broken'],
    ['a main beside tested code', adding(main('return a * 2;'), STRONG, DISCOUNT), 'main (src/cart.js) broken'],
    [
      'a branch for another platform',
      adding("exports.f = (a) => {\n  if (process.platform === 'win32') return a * 2;\n};", STRONG, DISCOUNT),
      'No mutant was tried in f',
    ],
  ])('is ready but not proven as %s', async (_, change, words) => {
    const { stopped, view } = await played(writes(change));
    expect([stopped, view.proven, view.not_proven]).toEqual([
      [],
      false,
      expect.arrayContaining([expect.stringContaining(words)]),
    ]);
  });

  it.each([
    ['a tested alias', adding('exports.f = Number;', "cart.f('2') === 2")],
    ['an alias that is compared', adding('exports.f = exports.total;', 'cart.f === cart.total')],
    ['a tested alias with no result', adding('exports.f = clearTimeout;', 'cart.f() === undefined')],
    ['a tested constant', adding('exports.rate = 20;', 'cart.rate === 20')],
    ['a tested pattern', adding("exports.code = new RegExp('^[A-Z]+$');", "cart.code.test('EUR')")],
    ['a tested main', adding(main('return a * 2;'), 'cart.f(2) === 4')],
    ['a main that only calls tested code', adding('function main() {\n  exports.discount(1, 2);\n}', STRONG, DISCOUNT)],
    [
      'a second name for tested code',
      adding('exports.reduce = exports.discount;', `${STRONG} && 'to reduce'`, DISCOUNT),
    ],
    ['a helper that logs', adding('function note(a) {\n  console.warn(a);\n}', STRONG, DISCOUNT)],
    [
      'constants that tested code uses',
      adding(
        'const round = Math.round;\nconst A = 2;\nconst B = A * 2;\nexports.f = (a) => round(a * B);',
        'cart.f(1.1) === 4',
      ),
    ],
    [
      'a fix on a line that has no mutant',
      {
        ...adding('', "cart.read('1.5') === 3"),
        'src/read.js': 'exports.read = (a) => {\n  const n = JSON.parse(a).valueOf();\n  return n * 2;\n};\n',
      },
    ],
  ])('is proven as %s', async (_, change) => {
    const files = {
      'src/read.js': 'exports.read = (a) => {\n  const n = JSON.parse(a).toFixed();\n  return n * 2;\n};\n',
    };
    const { stopped, view } = await played(writes(change), { files });
    expect([stopped, view.proven, view.not_proven]).toEqual([[], true, []]);
  });
});

describe('patterns', () => {
  const SWALLOWS = 'exports.close = (file) => {\n  try {\n    file.close();\n  } catch {}\n};\n';

  it('are not new in a file that is renamed, and are in its copy', async () => {
    const seed = { files: { 'src/old.js': SWALLOWS } };
    const renamed = { 'src/old.js': null, 'src/new.js': SWALLOWS };
    expect((await played(writes(renamed, declaring('src')), seed)).stopped).toEqual([]);
    const copied = await played(writes({ ...renamed, 'src/newer.js': SWALLOWS }, declaring('src')), seed);
    expect(copied.stopped).toEqual(['approval_needed']);
  });

  it('show no part of a secret on a long line', async () => {
    const token = `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3oR6'}`;
    const line = `exports.${'a'.repeat(168)} = '${token}'; // eslint-disable-line\n`;
    const world = await played(writes({ 'src/key.js': line }));
    expect(world.failed).toContain('patterns');
    expect(JSON.stringify((await world.history()).events)).not.toContain(token.slice(0, 12));
  });
});

describe('a declaration', () => {
  it('clears its paths, binds the review, and stands under what is not proven', async () => {
    const world = await played(writes(REFACTOR, declaring('src/**')));
    expect([world.stopped, world.view.proven, world.seen.length]).toEqual([[], false, 2]);
    expect(world.view.review.met).toEqual(['REQ-1', 'UNWITNESSED-1']);
    expect(world.view.not_proven.join()).toContain('src/**: A refactor.');
    expect(promptsOf(world, 'reviewer')[0]).toContain('UNWITNESSED-1: The change to src/** needs no test');
  });

  it('voids a review that passes it over', async () => {
    const { stopped } = await played(writes(REFACTOR, declaring('src/**')), {
      reviewer: [passing(['REQ-1']), passing(['REQ-1'])],
    });
    expect(stopped).toEqual(['review_invalid']);
  });

  it.each([
    ['another path', declaring('src/other.js')],
    ['an empty glob', declaring('')],
    ['a glob that takes for ever', declaring('(?+?+?+?+)', '(?|?)+', `${'{?,?}'.repeat(8)}*/*`)],
    ['more than a reviewer is shown', declaring(...Array(4).fill('x'.repeat(3000)), 'src')],
    ['no reason', { unwitnessed: [{ paths: ['src'], reason: ' ' }] }],
    ['the list of changed tests', { test_changes: [{ path: 'src/cart.js', reason: 'Because.' }] }],
  ])('does not count with %s', async (_, more) => {
    expect((await played(writes(REFACTOR, more))).failed).toEqual(['witness']);
  });

  it('stands through an answer without the list, and ends with an empty one', async () => {
    const first = writes(REFACTOR, { ...declaring('src/cart.js'), status: 'continue' });
    const kept = await played([first, writes({})]);
    expect([kept.stopped, promptsOf(kept, 'executor')[1]]).toEqual([
      [],
      expect.stringContaining('"paths":["src/cart.js"]'),
    ]);
    expect((await played([first, writes({}, { unwitnessed: [] })])).failed).toEqual(['witness']);
  });

  it('only asks for approval of a pattern', async () => {
    const swallows = { 'src/cart.js': 'exports.total = (a, b) => {\n  try {\n    return a + b;\n  } catch {}\n};\n' };
    expect((await played(writes(swallows))).said).toContain('src/cart.js:4 swallows every error');
    expect((await played(writes(swallows, declaring('src')))).stopped).toEqual(['approval_needed']);
  });
});

describe('the operator', () => {
  it.each([
    ['witness', REFACTOR],
    ['mutants', feature('return price;', WEAK)],
  ])('may approve what %s objects to, with no further pass', async (guard, files) => {
    const world = await played(writes(files));
    const approved = await world.run(approveWork(ID, { guard, reason: 'I have read it.' }));
    expect(nextCommand(approved.work)).toBe(`assay work review ${ID}`);
    const { issues, work } = await world.run(runWork(ID));
    expect([issues, work.iterations, work.proven]).toEqual([[], 1, false]);
    expect(work.not_proven.join()).toContain('Approved by the operator: src/cart.js');
    expect(await world.codes(mergeWork(ID))).toEqual([]);
    expect(checkInvariants((await world.history()).events)).toEqual([]);
  });

  it('may approve two guards in a row', async () => {
    const world = await played(writes(feature('try {\n    return price;\n  } catch {}')));
    for (const guard of ['patterns', 'witness'])
      expect(await world.codes(approveWork(ID, { guard, reason: 'I have read it.' }))).toEqual([]);
    expect(await world.codes(runWork(ID))).toEqual([]);
  });

  it('may switch each guard off, and is told so', async () => {
    const world = await played(writes(REFACTOR), { workflow: '## Guard Modules\n- witness: off\n- mutants: off\n' });
    expect([world.stopped, world.view.proven]).toEqual([[], false]);
    expect(world.view.not_proven).toContain('witness, mutants are off: the new code may be untested.');
    expect(dataOf((await world.history()).events, 'guard_recorded').map(({ guard }) => guard)).toContain('patterns');
    expect(promptsOf(world, 'executor')[0]).not.toContain('A change to code needs a test');
  });
});
