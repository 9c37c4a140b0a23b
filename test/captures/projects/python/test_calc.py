import pytest
from calc import add


class TestCalc:
    def test_adds(self):
        assert add(1, 2) == 3


@pytest.mark.parametrize("text", ["a - b", "c::d PASSED"])
def test_keeps(text):
    assert text


@pytest.mark.skip(reason="not yet")
def test_divides():
    pass


@pytest.mark.xfail(reason="known")
def test_later():
    assert False
