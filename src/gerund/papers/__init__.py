"""The two papers' models, baselines and experiments."""
