# The faults tests.
