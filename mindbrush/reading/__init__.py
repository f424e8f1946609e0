"""From the bytes of a page or a file to the passages that answer a question."""
