"""Making and downloading exports."""
