"""Running an installation: its processes, broker, scheduler, logs, storage and backups."""
