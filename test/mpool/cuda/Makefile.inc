# Tests of the cuda component.
