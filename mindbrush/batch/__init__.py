"""Many requests: read from a file, made here or on a Dask cluster, and kept in a folder that a new run resumes."""
