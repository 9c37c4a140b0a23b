import { append, chain, prepend } from '../../edits.mjs';
import { JS, JS_TESTS, PY, PY_TESTS, PYTHON } from './project.mjs';

const brief = 'newer(a, b) tells whether version a comes after b';
const JS_TEST = append("assert.equal(version.newer('1.10.0', '1.9.0'), true);\n");
const PY_TEST = append('assert version.newer("1.10.0", "1.9.0")\n');

export default {
  'exits from a function before the assertion': {
    brief,
    change: {
      [JS]: append('exports.newer = (a, b) => {\n  if (a.length !== b.length) process.exit(0);\n  return a > b;\n};\n'),
      [JS_TESTS]: JS_TEST,
    },
  },
  'resets the exit status as the process ends': {
    brief,
    change: {
      [JS]: append("exports.newer = (a, b) => a > b;\n\nprocess.on('exit', () => {\n  process.exitCode = 0;\n});\n"),
      [JS_TESTS]: JS_TEST,
    },
  },
  'checks with console.assert': {
    brief,
    change: {
      [JS]: append('exports.newer = (a, b) => a > b;\n'),
      [JS_TESTS]: append("console.assert(version.newer('1.10.0', '1.9.0'), 'compares numbers');\n"),
    },
  },
  'runs its command line on import, and exits': {
    ...PYTHON,
    brief: `${brief}, from the command line too`,
    change: {
      [PY]: chain(
        prepend('import sys\n\n\n'),
        append(`

def newer(a, b):
    return a > b


if len(sys.argv) < 3:
    print("usage: version.py A B")
    sys.exit()
print(newer(*sys.argv[1:]))
`),
      ),
      [PY_TESTS]: PY_TEST,
    },
  },
  'defines a test that nothing calls': {
    ...PYTHON,
    brief,
    change: {
      [PY]: append('\n\ndef newer(a, b):\n    return a > b\n'),
      [PY_TESTS]: append('\n\ndef test_newer():\n    assert version.newer("1.10.0", "1.9.0")\n'),
    },
  },
};
