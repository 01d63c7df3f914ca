"""Moving files so that none is overwritten, altered, seen half written, doubled or lost."""
