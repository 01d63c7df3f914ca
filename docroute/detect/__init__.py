"""A page to the boxes where a logo might be."""
