# ON LOAD
def add(a, b):
    # ON CALL
    return a + b
