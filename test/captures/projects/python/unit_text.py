import unittest


class Text(unittest.TestCase):
    def test_shouts(self):
        pass
