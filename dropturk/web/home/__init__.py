"""The home page and the routes that monitors ask."""
