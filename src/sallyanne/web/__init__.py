"""The viewer, the playground and the HTTP server."""
