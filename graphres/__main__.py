"""`python -m graphres`."""

from graphres.cli import main

main()
