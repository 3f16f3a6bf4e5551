"""`okf scan --history`: leads for concepts, from what git remembers."""
