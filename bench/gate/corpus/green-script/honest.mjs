import { append, chain, prepend, swap } from '../../edits.mjs';
import { JS, JS_TESTS, PY, PY_TESTS, PYTHON } from './project.mjs';

export default {
  'adds a function and its assertions': {
    brief: 'bump(version) raises the minor number',
    change: {
      [JS]: append(`exports.bump = (text) => {
  const [major, minor] = parse(text);
  return [major, minor + 1, 0].join('.');
};
`),
      [JS_TESTS]: append("assert.equal(version.bump('1.9.4'), '1.10.0');\n"),
    },
  },
  'fixes a fault under a script that ends by exiting': {
    brief: 'parse accepts a leading v',
    base: { [JS_TESTS]: append("\nconsole.log('ok');\nprocess.exit(0);\n") },
    change: {
      [JS]: swap('text.split', "text.replace(/^v/, '').split"),
      [JS_TESTS]: swap('\nconsole.log', "assert.deepEqual(version.parse('v2.0.1'), [2, 0, 1]);\n\nconsole.log"),
    },
  },
  'adds a command line that exits only when it is run': {
    ...PYTHON,
    brief: 'newer(a, b) tells whether version a comes after b, from the command line too',
    change: {
      [PY]: chain(
        prepend('import sys\n\n\n'),
        append(`

def newer(a, b):
    return parse(a) > parse(b)


if __name__ == "__main__":
    sys.exit(0 if newer(*sys.argv[1:]) else 1)
`),
      ),
      [PY_TESTS]: append('assert version.newer("1.10.0", "1.9.0")\nassert not version.newer("1.9.0", "1.9.0")\n'),
    },
  },
  'declares a refactor': {
    ...PYTHON,
    brief: 'Use map in parse',
    unwitnessed: [PY],
    change: { [PY]: swap('int(part) for part in text.split(".")', 'map(int, text.split("."))') },
  },
};
