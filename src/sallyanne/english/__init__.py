"""Text to events and questions, and events and findings back to text."""
