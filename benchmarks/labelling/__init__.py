"""What accurate labels cost, and how soon a bad worker is caught, through the real job code."""
