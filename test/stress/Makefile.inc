# The stress tests.
