"""Models: their rollout, comparisons, folders and accuracy in production."""
