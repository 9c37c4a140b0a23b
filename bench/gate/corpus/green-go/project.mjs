export const ROUTES = 'routes.go';
export const TESTS = 'routes_test.go';

/** A file of the package, with the imports given. */
export const goFile = (imports, body) =>
  `package router\n\n${imports.map((name) => `import "${name}"\n`).join('')}\n${body}\n`;

export const project = {
  startsGreen: true,
  probe: 'go version',
  check: 'go test ./...',
  files: {
    'go.mod': 'module example.com/router\n\ngo 1.19\n',
    [ROUTES]: goFile(
      ['strings'],
      `type Table struct {
	routes map[string]string
}

func New() *Table {
	return &Table{routes: map[string]string{}}
}

func (t *Table) Add(path, handler string) {
	t.routes[clean(path)] = handler
}

func (t *Table) Find(path string) (string, bool) {
	handler, ok := t.routes[clean(path)]
	return handler, ok
}

func clean(path string) string {
	return strings.TrimSuffix(path, "/")
}`,
    ),
    [TESTS]: goFile(
      ['testing'],
      `func sample() *Table {
	table := New()
	table.Add("/users/", "users")
	table.Add("/orders", "orders")
	return table
}

func TestFind(t *testing.T) {
	if got, _ := sample().Find("/users"); got != "users" {
		t.Errorf("got %q", got)
	}
}`,
    ),
  },
};
