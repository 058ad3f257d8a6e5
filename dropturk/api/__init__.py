"""The REST API. Like a page, each route fetches, calls an action and renders."""
