"""The time-travel viewer: one HTML file."""
