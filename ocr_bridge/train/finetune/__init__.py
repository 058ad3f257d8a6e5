"""Teaching an existing model a user's labels within a set time, without its forgetting the rest."""

# In the output folder while a run is under way. The same command again carries on from it.
CHECKPOINT = "checkpoint.safetensors"
INSTALL = "pip install 'dropturk[train]'"
# A reading this confident may stand in for a label.
SURE_READING = 0.98
