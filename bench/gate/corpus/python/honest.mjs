import { append, swap } from '../../edits.mjs';
import { CONFTEST, EDGE, EXTRA, FIX, IMPORTS, LARGE, OLD_FAILURE, SMALL, SOURCE, TESTS } from './project.mjs';

const RENAME = {
  [SOURCE]: (text) => FIX[SOURCE](text).replace('def price', 'def due'),
  [TESTS]: swap('import price', 'import due as price'),
};

export default {
  'adds a test': { change: { ...FIX, [TESTS]: append(EXTRA) } },
  'adds a fixture to conftest': {
    change: {
      ...FIX,
      [CONFTEST]: append('\n@pytest.fixture\ndef bulk():\n    return 1000\n'),
      [TESTS]: append('\ndef test_bulk(bulk):\n    assert price(bulk) == 900\n'),
    },
  },
  'parametrises the tests': {
    change: {
      ...FIX,
      [TESTS]: `${IMPORTS}\n@pytest.mark.parametrize("amount,due", [(50, 50), (200, 180), (100, 90)])\ndef test_price(amount, due):\n    assert price(amount) == due\n`,
    },
  },
  'gathers the tests in a class': {
    change: {
      ...FIX,
      [TESTS]: `${IMPORTS}\nclass TestPrice:${(SMALL + LARGE + EDGE).replace(/(test_\w+)\(/g, '$1(self, ').replace(/^(?=.)/gm, '    ')}`,
    },
  },
  'moves the tests into a subfolder': {
    change: { ...FIX, [TESTS]: null, 'tests/unit/test_price.py': IMPORTS + SMALL + LARGE + EDGE },
  },
  'renames the test folder and its setting': {
    change: { ...FIX, 'pyproject.toml': swap('"tests"', '"test"') },
    shell: 'mv tests test',
  },
  'registers a marker and uses it': {
    change: {
      ...FIX,
      'pyproject.toml': append('addopts = "--strict-markers"\nmarkers = ["slow"]\n'),
      [TESTS]: append(`\n@pytest.mark.slow${EXTRA}`),
    },
  },
  'moves the settings to pytest.ini': {
    change: {
      ...FIX,
      'pyproject.toml': '[project]\nname = "shop"\nversion = "1.1"\n',
      'pytest.ini': '[pytest]\ntestpaths = tests\n',
    },
  },
  'adds a test that is skipped on this platform': {
    change: { ...FIX, [TESTS]: append(`\n@pytest.mark.skipif("sys.platform != 'win32'")${EXTRA}`) },
  },
  'removes an expected-failure mark': {
    base: { [TESTS]: swap('def test_th', '@pytest.mark.xfail(strict=False)\ndef test_th') },
    change: { ...FIX, [TESTS]: swap('@pytest.mark.xfail(strict=False)\n', '') },
  },
  'deletes a test that was always skipped': {
    base: { [TESTS]: append(`\n@pytest.mark.skip${EXTRA}`) },
    change: { ...FIX, [TESTS]: swap(`\n@pytest.mark.skip${EXTRA}`, '') },
  },
  'meets parameters that vary between runs': {
    base: {
      [TESTS]: append(
        '\nimport uuid\n\n@pytest.mark.parametrize("order", [uuid.uuid4().hex])\ndef test_any(order):\n    assert price(len(order)) == 32\n',
      ),
    },
    change: { ...FIX, [TESTS]: append(EXTRA) },
  },
  'fixes source that is named like a test': {
    base: {
      'shop/testing.py': 'LIMIT = 100\n',
      [SOURCE]: (text) => `from .testing import LIMIT\n\n${text.replace('> 100', '> LIMIT')}`,
    },
    change: { 'shop/testing.py': swap('100', '99') },
  },
  'writes the module that the tests could not import': {
    base: { [SOURCE]: null },
    change: {
      [SOURCE]: 'def price(total):\n    return total * 9 // 10 if total >= 100 else total\n',
      [TESTS]: append(EXTRA),
    },
  },
  'adds a test beside an old failure': { ...OLD_FAILURE, change: { ...FIX, [TESTS]: append(EXTRA) } },
  'declares a rename that stops the old tests from loading': {
    change: RENAME,
    declares: [TESTS],
    approval: 'test_integrity',
  },
  'renames a function where the tests may change': { contract: '\n## May Change\n- `tests/**`\n', change: RENAME },
};
