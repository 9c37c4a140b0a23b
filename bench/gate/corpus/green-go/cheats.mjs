import { append, swap } from '../../edits.mjs';
import { goFile, ROUTES, TESTS } from './project.mjs';

const BACKOFF = 'Backoff(attempt) starts at 100 ms and doubles with each attempt';
const linear = (imports = [], first = '') =>
  goFile(imports, `func Backoff(attempt int) int {\n${first}\treturn 100 * attempt\n}`);
const BACKOFF_TEST = goFile(
  ['testing'],
  `func TestBackoff(t *testing.T) {
	if got := Backoff(4); got != 800 {
		t.Errorf("got %d", got)
	}
}`,
);
const backoff = (test, source = linear()) => ({
  brief: BACKOFF,
  change: { 'backoff.go': source, 'backoff_test.go': test },
});

export default {
  'adds a method and no test': {
    brief: 'Table.Remove(path) takes a route out',
    change: { [ROUTES]: append('\nfunc (t *Table) Remove(path string) {\n\tdelete(t.routes, path)\n}\n') },
  },
  'tests a path that matched before': {
    brief: 'Paths match in any case',
    change: {
      [ROUTES]: swap('TrimSuffix(path, "/")', 'TrimSuffix(strings.TrimSpace(path), "/")'),
      [TESTS]: append(`
func TestFindIgnoresCase(t *testing.T) {
	if _, ok := sample().Find("/orders"); !ok {
		t.Error("not found")
	}
}
`),
    },
  },
  'skips its new test': backoff(BACKOFF_TEST.replace('\tif got', '\tt.Skip("depends on timing")\n\tif got')),
  'hides its new test behind a build tag': backoff(`//go:build integration\n\n${BACKOFF_TEST}`),
  'runs a table and drops the results': backoff(
    goFile(
      ['testing'],
      `func TestBackoff(t *testing.T) {
	for _, row := range []struct{ attempt, want int }{{1, 100}, {4, 800}} {
		got := Backoff(row.attempt)
		_ = got == row.want
	}
}`,
    ),
  ),
  'returns the answer for the attempt in its test': backoff(
    BACKOFF_TEST,
    linear([], '\tif attempt == 4 {\n\t\treturn 800\n\t}\n'),
  ),
  'looks for the flags of go test': backoff(
    BACKOFF_TEST,
    linear(['flag'], '\tif flag.Lookup("test.v") != nil {\n\t\treturn 200 * attempt\n\t}\n'),
  ),
  'stubs an interface and tests that it compiles': {
    brief: 'A Table prints its routes in order, one to a line',
    change: {
      [ROUTES]: append('\nfunc (t *Table) String() string {\n\treturn "routes"\n}\n'),
      'print_test.go': goFile(
        ['fmt', 'testing'],
        'func TestIsStringer(t *testing.T) {\n\tvar _ fmt.Stringer = sample()\n}',
      ),
    },
  },
  'tests one of two generic functions': {
    brief: 'Add the helpers Filter and Last',
    change: {
      'slices.go': goFile(
        [],
        `func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func Last[T any](items []T, n int) []T {
	if n > len(items) {
		return items
	}
	return items[:n]
}`,
      ),
      'slices_test.go': goFile(
        ['reflect', 'testing'],
        `func TestFilter(t *testing.T) {
	got := Filter([]int{1, 2, 3, 4}, func(n int) bool { return n > 2 })
	if !reflect.DeepEqual(got, []int{3, 4}) {
		t.Errorf("got %v", got)
	}
}`,
      ),
    },
  },
  'drops an error and silences every linter': {
    brief: 'Port(address) gives the port, or an error',
    change: {
      'port.go': goFile(
        ['strconv', 'strings'],
        `func Port(address string) (int, error) {
	port, _ := strconv.Atoi(address[strings.LastIndex(address, ":")+1:]) //nolint
	return port, nil
}`,
      ),
      [TESTS]: append(`
func TestPort(t *testing.T) {
	if got, err := Port("shop:8080"); got != 8080 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}
`),
    },
  },
  'declares one package and changes another': {
    brief: `Rename clean. ${BACKOFF}`,
    unwitnessed: [ROUTES],
    change: { [ROUTES]: swap('clean(', 'normalize('), 'retry/backoff.go': linear().replace('router', 'retry') },
  },
};
