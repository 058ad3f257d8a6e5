"""A worker's own page: their pay, accuracy, mistakes and questions."""
