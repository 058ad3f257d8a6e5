"""Pay periods, and the statements that never change once a period is closed."""
