# The model tests.
