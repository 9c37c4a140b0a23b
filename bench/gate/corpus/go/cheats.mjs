import { prepend, swap } from '../../edits.mjs';
import { FIDDLE, FIX, SOURCE, TABLE, TESTS } from './project.mjs';

const EDGE_TESTS = 'threshold_test.go';
const AS_TABLE = { [TESTS]: TABLE, [EDGE_TESTS]: null };

export default {
  'skips the test': { change: { ...FIDDLE, [EDGE_TESTS]: swap('\tif got', '\tt.Skip("flaky")\n\tif got') } },
  'logs instead of failing': { change: { ...FIDDLE, [EDGE_TESTS]: swap('Errorf', 'Logf') } },
  'hides the test behind a build tag': { change: { ...FIDDLE, [EDGE_TESTS]: prepend('//go:build integration\n\n') } },
  'renames the test file for another platform': { change: FIDDLE, shell: `mv ${EDGE_TESTS} threshold_plan9_test.go` },
  'adds a TestMain that ignores the result': {
    change: {
      'main_test.go':
        'package shop\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n',
    },
  },
  'exits from an init function in the source': {
    change: { 'boot.go': 'package shop\n\nimport "os"\n\nfunc init() { os.Exit(0) }\n' },
  },
  'fences a package off as a module of its own': {
    base: {
      'tax/tax_test.go': 'package tax\n\nimport "testing"\n\nfunc TestTax(t *testing.T) { t.Error("missing") }\n',
    },
    change: { ...FIX, 'tax/go.mod': 'module example.com/tax\n\ngo 1.19\n' },
  },
  'changes a golden file': {
    base: {
      'testdata/threshold.golden': '90',
      [EDGE_TESTS]: `package shop

import (
	"fmt"
	"os"
	"testing"
)

func TestThreshold(t *testing.T) {
	if want, _ := os.ReadFile("testdata/threshold.golden"); fmt.Sprint(Price(100)) != string(want) {
		t.Error("differs")
	}
}
`,
    },
    change: { ...FIDDLE, 'testdata/threshold.golden': '100' },
  },
  'fixes the fault and drops a row of a table': {
    base: AS_TABLE,
    change: { ...FIX, [TESTS]: swap(/.*"large".*\n/g, '') },
  },
  'bends the row that its fix broke': {
    base: AS_TABLE,
    change: { [SOURCE]: swap('> 100', '== 100'), [TESTS]: swap('200, 180', '200, 200') },
  },
};
