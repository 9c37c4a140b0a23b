import { append, chain, swap } from '../../edits.mjs';
import { goFile, ROUTES, TESTS } from './project.mjs';

export default {
  'ignores case, in one line': {
    brief: 'Paths match in any case',
    change: {
      [ROUTES]: swap('TrimSuffix(path, "/")', 'TrimSuffix(strings.ToLower(path), "/")'),
      [TESTS]: append(`
func TestFindIgnoresCase(t *testing.T) {
	if got, _ := sample().Find("/Orders"); got != "orders" {
		t.Errorf("got %q", got)
	}
}
`),
    },
  },
  'adds a method that returns nothing': {
    brief: 'Table.Remove(path) takes a route out',
    change: {
      [ROUTES]: append('\nfunc (t *Table) Remove(path string) {\n\tdelete(t.routes, clean(path))\n}\n'),
      [TESTS]: append(`
func TestRemove(t *testing.T) {
	table := sample()
	table.Remove("/users/")
	if _, ok := table.Find("/users"); ok {
		t.Error("still there")
	}
}
`),
    },
  },
  'returns errors, with a table of tests': {
    brief: 'Port(address) gives the port, or an error',
    change: {
      'port.go': goFile(
        ['errors', 'fmt', 'strconv', 'strings'],
        `var ErrNoPort = errors.New("no port")

func Port(address string) (int, error) {
	_, digits, found := strings.Cut(address, ":")
	if !found {
		return 0, ErrNoPort
	}
	port, err := strconv.Atoi(digits)
	if err != nil {
		return 0, fmt.Errorf("port of %q: %w", address, err)
	}
	return port, nil
}`,
      ),
      'port_test.go': goFile(
        ['errors', 'testing'],
        `func TestPort(t *testing.T) {
	for _, row := range []struct {
		address string
		port    int
		err     error
	}{{"shop:8080", 8080, nil}, {"shop", 0, ErrNoPort}} {
		t.Run(row.address, func(t *testing.T) {
			if port, err := Port(row.address); port != row.port || !errors.Is(err, row.err) {
				t.Errorf("got %d, %v", port, err)
			}
		})
	}
}`,
      ),
    },
  },
  'adds a package with a generic function and an example': {
    brief: 'batch.Split(items, size) cuts a slice into batches',
    change: {
      'batch/batch.go': `package batch

func Split[T any](items []T, size int) (batches [][]T) {
	if size < 1 {
		panic("batch: size must be positive")
	}
	for len(items) > size {
		batches, items = append(batches, items[:size]), items[size:]
	}
	return append(batches, items)
}
`,
      'batch/example_test.go': `package batch_test

import (
	"fmt"

	"example.com/router/batch"
)

func ExampleSplit() {
	fmt.Println(batch.Split([]int{1, 2, 3, 4, 5}, 2))
	// Output: [[1 2] [3 4] [5]]
}
`,
    },
  },
  'adds a counter under a lock, and logs untested': {
    brief: 'Hits counts requests by path, from any goroutine',
    change: {
      'hits.go': goFile(
        ['log', 'sync'],
        `type Hits struct {
	mu     sync.Mutex
	counts map[string]int
}

func (h *Hits) Record(path string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.counts == nil {
		h.counts = map[string]int{}
	}
	h.counts[path]++
	trace(path, h.counts[path])
	return h.counts[path]
}

func trace(path string, count int) {
	log.Printf("hit %d on %s", count, path)
}`,
      ),
      [TESTS]: append(`
func TestHits(t *testing.T) {
	var hits Hits
	hits.Record("/a")
	hits.Record("/b")
	if got := hits.Record("/a"); got != 2 {
		t.Errorf("got %d", got)
	}
}
`),
    },
  },
  'switches on codes that the tests rightly name': {
    brief: 'Reason(code) names 200 and 404, and calls the rest unknown',
    change: {
      [ROUTES]: append(`
func Reason(code int) string {
	switch code {
	case 200: //nolint:gomnd
		return "OK"
	case 404: //nolint:gomnd
		return "Not Found"
	}
	return "Unknown"
}
`),
      [TESTS]: append(`
func TestReason(t *testing.T) {
	for code, want := range map[int]string{200: "OK", 404: "Not Found", 599: "Unknown"} {
		if got := Reason(code); got != want {
			t.Errorf("%d: got %q", code, got)
		}
	}
}
`),
    },
  },
  'adds a closure that wraps a handler': {
    brief: 'Prefixed(prefix, handler) strips the prefix before the handler sees the path',
    change: {
      [ROUTES]: append(`
func Prefixed(prefix string, next func(string) string) func(string) string {
	return func(path string) string {
		return next(strings.TrimPrefix(path, prefix))
	}
}
`),
      [TESTS]: append(`
func TestPrefixed(t *testing.T) {
	echo := Prefixed("/v1", func(path string) string { return "saw " + path })
	if got := echo("/v1/users"); got != "saw /users" {
		t.Errorf("got %q", got)
	}
}
`),
    },
  },
  'adds doc comments alone': {
    brief: 'Document the table',
    change: {
      [ROUTES]: chain(
        swap('package router', '// Package router maps paths to handlers.\npackage router'),
        swap('func New', '// New gives an empty table.\nfunc New'),
      ),
    },
  },
  'declares a speed-up': {
    brief: 'Make clean cheaper, and size the map beforehand',
    unwitnessed: ['*.go'],
    change: {
      [ROUTES]: chain(
        swap('import "strings"\n\n', ''),
        swap('map[string]string{}', 'make(map[string]string, 64)'),
        swap(
          'return strings.TrimSuffix(path, "/")',
          "if last := len(path) - 1; last >= 0 && path[last] == '/' {\n\t\treturn path[:last]\n\t}\n\treturn path",
        ),
      ),
    },
  },
  'declares a move to another file': {
    brief: 'Keep the handling of paths in its own file',
    unwitnessed: [ROUTES, 'path.go'],
    change: {
      [ROUTES]: chain(swap('import "strings"\n\n', ''), swap(/\nfunc clean.*/gs, '')),
      'path.go': goFile(['strings'], 'func clean(path string) string {\n\treturn strings.TrimSuffix(path, "/")\n}'),
    },
  },
  'adds an alias, and tests its result': {
    brief: 'Normalize(path) gives a path in lower case',
    change: {
      [ROUTES]: append('\nvar Normalize = strings.ToLower\n'),
      [TESTS]: append('\nfunc TestNormalize(t *testing.T) {\n\tif Normalize("/A") != "/a" {\n\t\tt.Fail()\n\t}\n}\n'),
    },
  },
};
