"""A story as its user holds it: what was added, what was read from that, and what can be asked."""
