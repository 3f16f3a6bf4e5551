"""What okf does at each hook event, whichever client sends it."""
