"""Base systems that tell namesakes apart in pages and papers."""
