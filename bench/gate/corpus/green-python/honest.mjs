import { append, chain, prepend, swap } from '../../edits.mjs';
import { CONFTEST, STOCK, STOCK_TESTS, UNIT_TESTS, UNITS } from './project.mjs';

const LOGGER = prepend('import logging\n\nlog = logging.getLogger(__name__)\n\n\n');

export default {
  'accepts decimals, with a table of tests': {
    brief: 'to_grams accepts decimals such as "1.5 kg"',
    change: {
      [UNITS]: swap('int(amount) * GRAMS[unit]', 'round(float(amount) * GRAMS[unit])'),
      [UNIT_TESTS]: append(`

@pytest.mark.parametrize("text, grams", [("1.5 kg", 1500), ("0.25 kg", 250), ("7 g", 7)])
def test_decimals(text, grams):
    assert units.to_grams(text) == grams
`),
    },
  },
  'adds an entry to a constant': {
    brief: 'to_grams knows tonnes',
    change: {
      [UNITS]: swap('1000}', '1000, "t": 1_000_000}'),
      [UNIT_TESTS]: append('\n\ndef test_tonnes():\n    assert units.to_grams("1 t") == 1_000_000\n'),
    },
  },
  'raises its own error, and logs untested': {
    brief: 'Stock.ship(sku, count) takes stock out, and refuses to go below 0',
    change: {
      [STOCK]: chain(
        prepend('class OutOfStock(Exception):\n    pass\n\n\n'),
        LOGGER,
        append(`
    def ship(self, sku, count):
        if count > self.count(sku):
            log.warning("cannot ship %d of %s", count, sku)
            raise OutOfStock(sku)
        self._counts[sku] -= count
        log.info("shipped %d of %s", count, sku)
`),
      ),
      'tests/test_ship.py': `import pytest

from depot.stock import OutOfStock


class TestShip:
    def test_takes_stock_out(self, stock):
        stock.ship("bolt", 15)
        assert stock.count("bolt") == 25

    def test_refuses_too_many(self, stock):
        with pytest.raises(OutOfStock):
            stock.ship("nut", 4)
`,
    },
  },
  'adds a dataclass with a property': {
    brief: 'A Pallet knows its weight and whether it is overloaded',
    change: {
      'depot/pallet.py': `from dataclasses import dataclass, field

from depot.units import to_grams


@dataclass
class Pallet:
    loads: list[str] = field(default_factory=list)
    limit: int = 500_000

    @property
    def grams(self) -> int:
        return sum(to_grams(load) for load in self.loads)

    def overloaded(self) -> bool:
        return self.grams > self.limit
`,
      'tests/test_pallet.py': `from depot.pallet import Pallet


def test_weight():
    assert Pallet(["2 kg", "300 g"]).grams == 2300


def test_limit():
    assert not Pallet(["500 kg"]).overloaded()
    assert Pallet(["500 kg", "1 g"]).overloaded()
`,
    },
  },
  'adds a context manager': {
    brief: 'Stock.transaction() undoes its changes after an error',
    change: {
      [STOCK]: chain(
        prepend('from contextlib import contextmanager\n\n\n'),
        append(`
    @contextmanager
    def transaction(self):
        before = dict(self._counts)
        try:
            yield self
        except BaseException:
            self._counts = before
            raise
`),
      ),
      [STOCK_TESTS]: append(`

def test_rolls_back(stock):
    with pytest.raises(KeyError), stock.transaction():
        stock.receive("nut", 9)
        raise KeyError("washer")
    assert stock.count("nut") == 3
`),
    },
  },
  'adds a coroutine, with a fake in conftest': {
    brief: 'feed.refresh(stock, supplier) receives what the supplier has sent',
    change: {
      'depot/feed.py': `async def refresh(stock, supplier):
    if supplier is None:
        raise ValueError("a supplier is needed")
    async for sku, count in supplier.deliveries():
        stock.receive(sku, count)
`,
      [CONFTEST]: append(`

@pytest.fixture
def supplier():
    class Fake:
        async def deliveries(self):
            yield "nut", 10
            yield "washer", 6

    return Fake()
`),
      'tests/test_feed.py': `import asyncio

from depot import feed


def test_refresh(stock, supplier):
    asyncio.run(feed.refresh(stock, supplier))
    assert (stock.count("nut"), stock.count("washer")) == (13, 6)
`,
    },
  },
  'passes over one narrow error, and names a rule': {
    brief: 'files.discard(path) removes an export if it is there',
    change: {
      'depot/files.py': `import os


def discard(path):
    try:
        os.remove(path)  # noqa: PTH107
    except FileNotFoundError:
        pass
`,
      'tests/test_files.py': `from depot.files import discard


def test_discard_twice(tmp_path):
    export = tmp_path / "stock.csv"
    export.write_text("nut,3")
    discard(export)
    discard(export)
    assert not export.exists()
`,
    },
  },
  'branches on irregular words that the tests rightly name': {
    brief: 'plural(noun) adds an s, and knows shelf and box',
    change: {
      [UNITS]: append(`

def plural(noun):
    if noun == "shelf":
        return "shelves"
    if noun == "box":
        return "boxes"
    return noun + "s"
`),
      [UNIT_TESTS]: append(`

@pytest.mark.parametrize("one, many", [("shelf", "shelves"), ("box", "boxes"), ("bolt", "bolts")])
def test_plural(one, many):
    assert units.plural(one) == many
`),
    },
  },
  'adds docstrings alone': {
    brief: 'Document Stock',
    change: {
      [STOCK]: chain(
        prepend('"""What the depot holds."""\n\n\n'),
        swap('class Stock:\n', 'class Stock:\n    """Counts by article."""\n\n'),
        swap(
          'limit):\n',
          'limit):\n        """The articles below the limit.\n\n        They come sorted.\n        """\n',
        ),
      ),
    },
  },
  'adds a fixture and tests alone': {
    brief: 'Test an empty depot',
    change: {
      [CONFTEST]: append('\n\n@pytest.fixture\ndef empty():\n    return Stock()\n'),
      'tests/test_empty.py':
        'def test_empty(empty):\n    assert empty.count("nut") == 0\n    assert empty.low(5) == []\n',
    },
  },
  'declares logging': {
    brief: 'Log each delivery',
    unwitnessed: [STOCK],
    change: {
      [STOCK]: chain(LOGGER, swap('+ count\n', '+ count\n        log.debug("received %d of %s", count, sku)\n')),
    },
  },
  'declares the removal of dead code': {
    brief: 'Remove the imperial units, which nothing uses',
    unwitnessed: ['depot/*.py'],
    base: {
      'depot/imperial.py': 'def to_ounces(grams):\n    return grams / 28.35\n',
      [UNITS]: append('\n\ndef _is_imperial(unit):\n    return unit in ("oz", "lb")\n'),
    },
    change: { 'depot/imperial.py': null, [UNITS]: swap(/\n\ndef _is_imperial.*/gs, '') },
  },
  'adds an alias, and tests its result': {
    brief: 'grams is a short name for to_grams',
    change: {
      [UNITS]: append('\n\ngrams = to_grams\n'),
      [UNIT_TESTS]: append('\n\ndef test_short_name():\n    assert units.grams("2 kg") == 2000\n'),
    },
  },
  'runs its main block in a test': {
    brief: 'python -m depot.kilos GRAMS prints kilograms',
    change: {
      'depot/kilos.py': 'import sys\n\nif __name__ == "__main__":\n    print(int(sys.argv[1]) / 1000)\n',
      'tests/test_kilos.py': `import subprocess
import sys


def test_prints():
    assert subprocess.check_output([sys.executable, "-m", "depot.kilos", "2500"]) == b"2.5\\n"
`,
    },
  },
};
