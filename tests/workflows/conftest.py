from django.db import connection

# Those tests read SQLite's files.
collect_ignore = [] if connection.vendor == "sqlite" else ["test_scrubbing.py"]
