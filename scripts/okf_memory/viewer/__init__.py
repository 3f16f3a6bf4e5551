"""`okf view`: a bundle as one HTML page."""
