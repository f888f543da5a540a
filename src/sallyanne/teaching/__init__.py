"""Train the learned reader from the phrasing files. Reading needs none of this."""
