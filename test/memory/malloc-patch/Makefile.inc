# Tests of the malloc-patch component.
