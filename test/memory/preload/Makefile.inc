# Tests of the preload component.
