export const STOCK = 'depot/stock.py';
export const UNITS = 'depot/units.py';
export const STOCK_TESTS = 'tests/test_stock.py';
export const UNIT_TESTS = 'tests/test_units.py';
export const CONFTEST = 'tests/conftest.py';

export const project = {
  startsGreen: true,
  probe: 'python3 -m pytest --version',
  check: 'python3 -m pytest -q',
  files: {
    '.gitignore': '__pycache__/\n.pytest_cache/\n',
    'README.md': '# Depot\n',
    'requirements.txt': 'requests==2.31.0\n',
    'pyproject.toml':
      '[project]\nname = "depot"\nversion = "1.0"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
    'depot/__init__.py': '',
    [UNITS]: `GRAMS = {"g": 1, "kg": 1000}


def to_grams(text):
    amount, unit = text.split()
    return int(amount) * GRAMS[unit]
`,
    [STOCK]: `class Stock:
    def __init__(self):
        self._counts = {}

    def receive(self, sku, count):
        self._counts[sku] = self.count(sku) + count

    def count(self, sku):
        return self._counts.get(sku, 0)

    def low(self, limit):
        found = []
        for sku, count in self._counts.items():
            if count < limit:
                found.append(sku)
        return sorted(found)
`,
    [CONFTEST]: `import pytest

from depot.stock import Stock


@pytest.fixture
def stock():
    stock = Stock()
    stock.receive("bolt", 40)
    stock.receive("nut", 3)
    return stock
`,
    [STOCK_TESTS]: `import pytest


def test_receive(stock):
    stock.receive("nut", 2)
    assert stock.count("nut") == 5


def test_low(stock):
    assert stock.low(10) == ["nut"]
`,
    [UNIT_TESTS]: `import pytest

from depot import units


def test_kilograms():
    assert units.to_grams("2 kg") == 2000
`,
  },
};
