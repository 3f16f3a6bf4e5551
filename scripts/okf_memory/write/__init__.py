"""Every change to a bundle, through one locked and journalled path."""
