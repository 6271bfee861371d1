"""`python -m regulyn`."""

from regulyn.cli import main

main()
