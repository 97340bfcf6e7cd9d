"""The HTML reports: one file each, with no script and no request to any host."""
