# The userfaultfd component.
