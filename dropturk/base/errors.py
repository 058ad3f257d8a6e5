class Refused(Exception):
    """An action that cannot be done as asked. The message is shown to the person as it is."""
