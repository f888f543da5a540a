"""Messages, and all that is exact about who may perceive them. No model is involved."""
