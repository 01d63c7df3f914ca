"""Many documents: finding them, and identifying them in worker processes that can be killed."""
