"""Builds the bundled model: first the detector and the Western recogniser, from nothing, and then
the multilingual recogniser, from the Western one."""
