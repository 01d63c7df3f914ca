"""Every feature through every interface, beside its floor."""
