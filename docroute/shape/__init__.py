"""The mathematics of shape, on arrays. Nothing here reads or writes a file."""
