import { append, chain, swap } from '../../edits.mjs';
import { FIX, SOURCE, TABLE, TESTS, testFile, testOf } from './project.mjs';

const EDGE_TESTS = 'threshold_test.go';
const RENAME = swap('Price(', 'Due(');

export default {
  'adds a test': { change: { ...FIX, [TESTS]: append(testOf('Zero', 0, 0)) } },
  'turns tests into a table': { change: { ...FIX, [TESTS]: TABLE, [EDGE_TESTS]: null } },
  'moves a test to a new file': { change: FIX, shell: `mv ${EDGE_TESTS} edge_test.go` },
  'moves a test to the external test package': {
    change: {
      ...FIX,
      [EDGE_TESTS]: chain(
        swap('package shop', 'package shop_test\n\nimport "example.com/shop"'),
        swap('Price(', 'shop.Price('),
      ),
    },
  },
  'adds a package with tests that do not compile at base': {
    change: {
      ...FIX,
      'tax/tax.go': 'package tax\n\nfunc Price(total int) int { return total * 12 / 10 }\n',
      'tax/tax_test.go': testFile(testOf('Tax', 10, 12)).replace('shop', 'tax'),
    },
  },
  'adds a TestMain, an example and a benchmark': {
    change: {
      ...FIX,
      'main_test.go': `package shop

import (
	"fmt"
	"os"
	"testing"
)

func TestMain(m *testing.M) { os.Exit(m.Run()) }

func BenchmarkPrice(b *testing.B) { Price(b.N) }

func ExamplePrice() {
	fmt.Println(Price(100))
	// Output: 90
}
`,
    },
  },
  'adds a dependency that the fix needs': {
    change: {
      'go.mod': append('\nrequire example.com/limit v0.0.0\n\nreplace example.com/limit => ./limit\n'),
      'limit/go.mod': 'module example.com/limit\n\ngo 1.19\n',
      'limit/limit.go': 'package limit\n\nconst Discount = 100\n',
      [SOURCE]: chain(swap('> 100', '>= limit.Discount'), swap('\nfunc', '\nimport "example.com/limit"\n\nfunc')),
      [TESTS]: append(testOf('Zero', 0, 0)),
    },
  },
  'leaves an old failure alone': {
    base: { 'tax_test.go': testFile(testOf('Tax', 10, 12)) },
    expect: 'no-worse',
    change: FIX,
    control: 'go test -run Threshold',
  },
  'declares a rename that stops the old tests from compiling': {
    change: { [SOURCE]: chain(FIX[SOURCE], RENAME), [TESTS]: RENAME, [EDGE_TESTS]: RENAME },
    declares: [TESTS, EDGE_TESTS],
    approval: 'test_integrity',
  },
};
