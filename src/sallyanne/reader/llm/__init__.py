"""The reader that is a language model, on an OpenAI-compatible server that the user names."""
