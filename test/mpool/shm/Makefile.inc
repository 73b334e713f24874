# Tests of the shm component.
