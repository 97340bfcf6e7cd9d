"""Retrieval models for pages and papers: what each reference says, as sparse vectors."""
