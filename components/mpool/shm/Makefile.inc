# The shm component.
