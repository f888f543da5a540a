"""A story as its user holds it: in memory, in a file, or in a store."""
