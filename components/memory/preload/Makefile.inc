# The preload component.
