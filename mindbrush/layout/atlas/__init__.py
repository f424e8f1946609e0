"""The geography behind maps. All of it is on disk, so a map needs no network."""
