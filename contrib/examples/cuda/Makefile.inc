# The cuda example.
