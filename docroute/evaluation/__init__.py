"""Labelled sets, and fitting the model to them."""
