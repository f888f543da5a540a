"""All that can be asked of a reading: a question, a perspective, a prompt, a check for leaks."""
