"""One file for each command, which is also its function in the Python API."""
