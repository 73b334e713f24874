# The shm example.
