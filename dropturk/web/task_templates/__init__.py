"""Where managers make, preview, copy and revise task templates."""
