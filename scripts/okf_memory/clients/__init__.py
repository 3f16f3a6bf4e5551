"""The coding agents that okf works with. Each has a module that knows its files and its JSON."""
