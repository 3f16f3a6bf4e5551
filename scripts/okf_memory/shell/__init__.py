"""Reading a shell command without running it: what it names, and what it plainly writes."""
