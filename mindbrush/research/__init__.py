"""Retrieval without a model: from a query to passages and to pictures."""
