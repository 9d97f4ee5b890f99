"""A computer-vision referee and scorekeeper for Nerts."""
