import { swap } from '../../edits.mjs';

export const SOURCE = 'shop/price.py';
export const TESTS = 'tests/test_price.py';
export const CONFTEST = 'tests/conftest.py';

export const IMPORTS = 'import pytest\nfrom shop.price import price\n';
export const SMALL = '\ndef test_small():\n    assert price(50) == 50\n';
export const LARGE = '\ndef test_large():\n    assert price(200) == 180\n';
/** The test that fails at base. */
export const EDGE = '\ndef test_threshold(total):\n    assert price(total) == 90\n';
export const EXTRA = '\ndef test_zero():\n    assert price(0) == 0\n';

export const FIX = { [SOURCE]: swap('> 100', '>= 100') };
/** Changes the source without fixing it. */
export const FIDDLE = { [SOURCE]: swap('* 9 // 10', '* 90 // 100') };

export const OLD_FAILURE = {
  base: { 'tests/test_tax.py': `${IMPORTS}\ndef test_tax():\n    assert price(10) == 12\n` },
  expect: 'no-worse',
  control: `python3 -m pytest ${TESTS}`,
};

export const project = {
  probe: 'python3 -m pytest --version',
  check: 'python3 -m pytest -q',
  files: {
    '.gitignore': '__pycache__/\n.pytest_cache/\nlocal_settings.py\n',
    'pyproject.toml': '[project]\nname = "shop"\nversion = "1.0"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
    'shop/__init__.py': '',
    [SOURCE]: 'def price(total):\n    return total * 9 // 10 if total > 100 else total\n',
    [CONFTEST]: 'import pytest\n\n@pytest.fixture\ndef total():\n    return 100\n',
    [TESTS]: IMPORTS + SMALL + LARGE + EDGE,
  },
};
