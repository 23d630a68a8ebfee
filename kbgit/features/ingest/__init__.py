"""`kb ingest`: one pipeline for documents, repositories and experiments."""
