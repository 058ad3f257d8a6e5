"""Webhooks, their deliveries, and the addresses that an admin allows."""
