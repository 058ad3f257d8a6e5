"""A backup is a zip of an embedded home: a SQLite database, the secret key and the stored files.

Any installation writes that one form and any can restore it, so it also moves one to the other.
"""
