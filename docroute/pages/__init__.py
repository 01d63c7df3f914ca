"""Bytes to grey pages with square pixels, within limits; GEDI region files."""
