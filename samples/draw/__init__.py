"""Draws the fictional logos and scans in the samples folder."""
