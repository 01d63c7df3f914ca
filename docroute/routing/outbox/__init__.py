"""Sending filed documents on to destinations other than folders."""
