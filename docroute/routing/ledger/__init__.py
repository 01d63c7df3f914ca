"""The record of what is about to be moved and of what has been."""
