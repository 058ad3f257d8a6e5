"""Immutable snapshots of labels, in the formats that trainers read."""
