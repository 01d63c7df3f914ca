"""References from the user's own documents: gather marks, pick exemplars, and count them."""
