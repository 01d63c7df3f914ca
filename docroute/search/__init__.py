"""Searching a library or an archive by logo, from a catalogue that is kept between runs."""
