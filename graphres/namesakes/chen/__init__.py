"""The base systems of Chen, Kalashnikov and Mehrotra (sections 5.2.1 and 5.3). docs/namesakes.md has the formulas."""
