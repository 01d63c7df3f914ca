"""Fictional senders and their scans, which `docroute demo` copies."""
