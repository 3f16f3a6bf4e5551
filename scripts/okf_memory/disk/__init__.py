"""Reading, replacing and locking files."""
