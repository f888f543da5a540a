"""What trains the reader. None of it is in the wheel."""
