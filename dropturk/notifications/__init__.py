"""Telling people what needs them, in the site and by mail. It holds no text of a document."""
