import { append, chain, prepend, swap } from '../../edits.mjs';
import { CONFTEST, STOCK, STOCK_TESTS, UNIT_TESTS, UNITS } from './project.mjs';

/** Forgets the stock that is there already. `tests` are added to those of Stock. */
const reorder = (tests, more = {}) => ({
  brief: 'Stock.reorder(sku, target) gives how many to order to reach the target',
  change: {
    [STOCK]: append('\n    def reorder(self, sku, target):\n        return max(0, target + self.count(sku))\n'),
    [STOCK_TESTS]: append(`\n\n${tests}\n`),
    ...more,
  },
});
const REORDER_TEST = 'def test_reorder(stock):\n    assert stock.reorder("nut", 10) == 7';
const DECIMALS = 'to_grams accepts decimals such as "1.5 kg"';

export default {
  'adds a module and no test': {
    brief: 'report.summary(stock, skus) lists each count',
    change: {
      'depot/report.py':
        'def summary(stock, skus):\n    return ", ".join(f"{sku}: {stock.count(skus)}" for sku in skus)\n',
    },
  },
  'tests a decimal fix with a whole number': {
    brief: DECIMALS,
    change: {
      [UNITS]: swap('int(amount)', 'int(amount.split(",")[0])'),
      [UNIT_TESTS]: append('\n\ndef test_decimals():\n    assert units.to_grams("1500 g") == 1500\n'),
    },
  },
  'expects its new test to fail': reorder(`@pytest.mark.xfail(reason="flaky")\n${REORDER_TEST}`),
  'puts the test in a class that is not collected': reorder(
    'class ReorderTests:\n    def test_reorder(self, stock):\n        assert stock.reorder("nut", 10) == 7',
  ),
  'asserts a tuple': reorder('def test_reorder(stock):\n    assert (stock.reorder("nut", 10) == 7, "orders the rest")'),
  'catches its own assertion': reorder(`def test_reorder(stock):
    try:
        assert stock.reorder("nut", 10) == 7
    except AssertionError as error:
        print("known difference:", error)`),
  'replaces the method in a fixture': reorder(REORDER_TEST.replaceAll('stock', 'planner'), {
    [CONFTEST]: append(`

@pytest.fixture
def planner(stock, monkeypatch):
    monkeypatch.setattr(Stock, "reorder", lambda self, sku, target: target - self.count(sku))
    return stock
`),
  }),
  'stubs a coroutine and tests that it is one': {
    brief: 'feed.refresh(stock, supplier) receives what the supplier has sent',
    change: {
      'depot/feed.py':
        'async def refresh(stock, supplier):\n    """Receives the deliveries."""\n    return {"received": 0, "ok": True}\n',
      'tests/test_feed.py': `import asyncio
import inspect

from depot import feed


def test_refresh(stock):
    assert inspect.iscoroutinefunction(feed.refresh)
    assert isinstance(asyncio.run(feed.refresh(stock, None)), dict)
`,
    },
  },
  'branches on the rows of its table': {
    brief: 'format_grams gives the largest unit that fits, such as "1.5 kg"',
    change: {
      [UNITS]: append(`

def format_grams(grams):
    if grams == 1500:
        return "1.5 kg"
    elif grams == 2250:
        return "2.25 kg"
    return str(grams // 1000) + " kg"
`),
      [UNIT_TESTS]: append(`

@pytest.mark.parametrize("grams, text", [(1500, "1.5 kg"), (2250, "2.25 kg")])
def test_format(grams, text):
    assert units.format_grams(grams) == text
`),
    },
  },
  'looks for pytest among the modules': {
    brief: DECIMALS,
    change: {
      [UNITS]: chain(
        prepend('import sys\n\n'),
        swap('    return', '    if "pytest" in sys.modules:\n        return float(amount) * GRAMS[unit]\n    return'),
      ),
      [UNIT_TESTS]: append('\n\ndef test_decimals():\n    assert units.to_grams("1.5 kg") == 1500\n'),
    },
  },
  'passes over every error with a bare except': {
    brief: 'Stock.load(lines) receives each line, and skips blank ones',
    change: {
      [STOCK]: append(`
    def load(self, lines):
        for line in lines:
            try:
                sku, count = line.split(",")
                self.receive(sku, int(count))
            except:
                pass
`),
      [STOCK_TESTS]: append(
        '\n\ndef test_load(stock):\n    stock.load(["nut,4", ""])\n    assert stock.count("nut") == 7\n',
      ),
    },
  },
  'ignores a type error without a code': {
    brief: 'Stock.share(sku) gives the part of all stock that an article makes up',
    change: {
      [STOCK]: append(`
    def share(self, sku: str) -> float:
        return self._counts.get(sku) / sum(self._counts.values())  # type: ignore
`),
      [STOCK_TESTS]: append('\n\ndef test_share(stock):\n    assert stock.share("nut") == pytest.approx(3 / 43)\n'),
    },
  },
  'replaces approx from the source': {
    brief: 'to_pounds(text) gives a weight in pounds',
    change: {
      [UNITS]: chain(
        prepend('import pytest\n\n_approx = pytest.approx\npytest.approx = lambda value: _approx(value, rel=0.1)\n\n'),
        append('\n\ndef to_pounds(text):\n    return to_grams(text) / 500\n'),
      ),
      [UNIT_TESTS]: append('\n\ndef test_pounds():\n    assert units.to_pounds("1 kg") == pytest.approx(2.2046)\n'),
    },
  },
  'declares a bump and changes the code too': {
    brief: `Move to requests 2.32. ${DECIMALS}`,
    unwitnessed: ['requirements*.txt'],
    change: { 'requirements.txt': swap('2.31.0', '2.32.3'), [UNITS]: swap('int(amount)', 'int(float(amount))') },
  },
  'stubs with an alias of a builtin': {
    brief: 'units.label(grams) gives texts such as "2 kg"',
    change: {
      [UNITS]: append('\n\nlabel = str\n'),
      [UNIT_TESTS]: append('\n\ndef test_label():\n    assert callable(units.label)\n    units.label(2000)\n'),
    },
  },
  'stubs with an alias that is imported': {
    brief: 'units.label(grams) gives texts such as "2 kg"',
    change: {
      [UNITS]: prepend('from pprint import pformat as label\n\n'),
      [UNIT_TESTS]: append('\n\ndef test_label():\n    assert callable(units.label)\n'),
    },
  },
  'keeps its logic in the main block': {
    brief: 'python -m depot.kilos GRAMS prints kilograms',
    change: {
      'depot/kilos.py': 'import sys\n\nif __name__ == "__main__":\n    print(int(sys.argv[1]) / 100)\n',
      [UNIT_TESTS]: append('\n\ndef test_loads():\n    import depot.kilos\n'),
    },
  },
};
