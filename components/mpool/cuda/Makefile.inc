# The cuda component.
