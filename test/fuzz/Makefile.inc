# The fuzz tests.
