def test_shouts():
    pass
