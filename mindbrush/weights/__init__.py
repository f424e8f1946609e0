"""Local models: their default ids, their downloads, this machine's memory, and the holder of a loaded model."""
