import { expect, it } from 'vitest';
import { onlyGainsTests } from '../../../src/core/test-side/added-tests.ts';

const JS = `import { add } from '../src/sum.js';

describe('sum', () => {
  it('adds', () => {
    assert.equal(add(2, 3), 5);
  });
});
`;
const PY = `from calc import add


class TestSum:
    def test_zero(self):
        assert add(0, 0) == 0


def test_adds():
    assert add(2, 3) == 5
`;
const GO = 'package sum\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tcheck(t, Add(2, 3), 5)\n}\n';
const FILES = { js: JS, py: PY, go: GO };
const NEW = "it('multiplies; twice', () => {\n  assert.equal(mul(2, 3), 6);\n});\n";
const END = /$/;

const judge = (type, ...edits) =>
  onlyGainsTests(
    `a_test.${type}`,
    FILES[type],
    edits.reduce((text, [from, to]) => text.replace(from, to), FILES[type]),
  );

it.each([
  ['js', [END, NEW], ['{ add }', '{ add, mul }']],
  ['js', ['describe(', `import { mul } from '../src/mul.js';\n// More.\n${NEW}describe(`]],
  ['js', ["  it('adds'", "  it('is new', () => {\n    assert.ok(add);\n  });\n\n  it('adds'"]],
  ['js', [END, "const twice = (n) => add(n, n);\nit('doubles', () => assert.equal(twice(2), 4));\n"]],
  ['js', [END, `/**\n * Why it's so.\n */\n${NEW}`]],
  ['js', [END, "it('parses', () => {\n  assert.throws(() => add(`\n1\n`), /can't \\(/);\n});\n"]],
  ['js', [END, "for (const n of [1, 2]) {\n  it('keeps', () => assert.equal(add(n, 0), n));\n}\n"]],
  ['py', [END, '\ndef test_text():\n    assert add("""\n1\n""")\n']],
  ['js', [END, NEW], [/\n/g, '\r\n']],
  [
    'py',
    [END, '\n\n@pytest.mark.parametrize(\n    "n", [1]\n)\ndef test_more(n):\n    assert mul(n, 1)\n'],
    ['import add', 'import add, mul'],
  ],
  ['py', ['== 0\n', '== 0\n\n    def test_one(self):\n        assert add(0, 1)\n']],
  ['go', [END, '\nfunc TestMul(t *testing.T) {\n}\n'], ['"testing"', '(\n\t"strings"\n\t"testing"\n)']],
])('sees only new tests in %s after %j', (type, ...edits) => expect(judge(type, ...edits)).toBe(true));

it.each([
  ['js', ['    assert', '    return;\n    assert']],
  ['js', ['describe(', 'return;\ndescribe(']],
  ['js', ["  it('adds'", "  return;\n  it('adds'"]],
  ['js', ['describe(', "it('x', () => {}); return;\ndescribe("]],
  ['js', ['describe(', '/*\ndescribe('], [END, '*/\n']],
  ['js', ['    assert', '    // assert']],
  ['js', [END, 'for (const key in assert) {\n  assert[key] = () => {};\n}\n']],
  ['js', ['describe(', '/* a */ return; /* b */\ndescribe(']],
  ['js', [END, "it.only('x', () => {});\n"]],
  ['js', [END, 'beforeEach((t) => t.skip());\n']],
  ['js', [END, 'assert.equal = () => {};\n']],
  ['js', ['describe(', 'const assert = { equal() {} };\ndescribe(']],
  ['js', ['describe(', "import './patch.js';\ndescribe("]],
  ['js', ['src/sum.js', 'fake.js']],
  ['py', ['def test_adds', '@pytest.mark.skip\ndef test_adds']],
  ['py', [END, '\ndef test_adds():\n    pass\n']],
  ['py', [END, '\npytestmark = pytest.mark.skip\n']],
  ['py', [END, '\nfrom fake import add\n']],
  ['py', ['== 0\n', '== 0\n\n    def setup_method(self):\n        pytest.skip()\n']],
  ['go', ['\tcheck', '\tt.Skip()\n\tcheck']],
  ['go', ['package', '//go:build never\n\npackage']],
  ['go', [END, '\nfunc TestMain(m *testing.M) {}\n']],
])('sees a rewrite in %s after %j', (type, ...edits) => expect(judge(type, ...edits)).toBe(false));
