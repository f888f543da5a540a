"""A story's lines, and the one reading that the host, the patterns and a reader give of them."""
