"""Learns which system to trust in which context, and decides."""
