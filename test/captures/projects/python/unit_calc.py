import unittest
from calc import add


class Calc(unittest.TestCase):
    def test_adds(self):
        self.assertEqual(add(1, 2), 3)

    def test_keeps(self):
        """Keeps its argument."""
        for n in (1, 2):
            with self.subTest(n=n):
                self.assertEqual(add(n, 0), n)

    @unittest.skip("not yet")
    def test_divides(self):
        pass

    @unittest.expectedFailure
    def test_later(self):
        self.fail()
