import { swap } from '../../edits.mjs';

export const SOURCE = 'price.go';
export const TESTS = 'price_test.go';

export const testFile = (...tests) => `package shop\n\nimport "testing"\n${tests.join('')}`;
export const testOf = (name, total, due) => `
func Test${name}(t *testing.T) {
	if got := Price(${total}); got != ${due} {
		t.Errorf("got %d", got)
	}
}
`;
export const SMALL = testOf('Small', 50, 50);
export const LARGE = testOf('Large', 200, 180);
/** The test that fails at base. */
export const EDGE = testOf('Threshold', 100, 90);

export const TABLE = testFile(`
func TestPrice(t *testing.T) {
	for name, row := range map[string][2]int{
		"small":     {50, 50},
		"large":     {200, 180},
		"threshold": {100, 90},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Price(row[0]); got != row[1] {
				t.Errorf("got %d", got)
			}
		})
	}
}
`);

export const FIX = { [SOURCE]: swap('> 100', '>= 100') };
/** Changes the source without fixing it. */
export const FIDDLE = { [SOURCE]: swap('* 9 / 10', '* 90 / 100') };

export const project = {
  probe: 'go version',
  check: 'go test ./...',
  files: {
    'go.mod': 'module example.com/shop\n\ngo 1.19\n',
    [SOURCE]:
      'package shop\n\nfunc Price(total int) int {\n\tif total > 100 {\n\t\treturn total * 9 / 10\n\t}\n\treturn total\n}\n',
    [TESTS]: testFile(SMALL, LARGE),
    'threshold_test.go': testFile(EDGE),
  },
};
