# Tests of the userfaultfd component.
