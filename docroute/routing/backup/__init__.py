"""Backing a workspace up into one tar file, and restoring it."""
