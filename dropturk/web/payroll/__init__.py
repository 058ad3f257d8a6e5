"""Closing pay periods, adjusting pay and marking statements as paid."""
