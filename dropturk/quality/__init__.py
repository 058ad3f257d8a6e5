"""Voting, stopping and worker scoring as pure functions: no Django and no database."""
