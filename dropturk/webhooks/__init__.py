"""Tells other systems when work ends, by signed requests that hold ids and nothing else."""
