"""Action concept trees from captions (Gao and Nevatia, 2016)."""
