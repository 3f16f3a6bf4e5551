"""The user scope on several machines, encrypted, through a git remote. See docs/hub.md."""
