"""Text in, a reading out: by a small network, or by a language model that the user names."""
