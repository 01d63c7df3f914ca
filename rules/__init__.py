"""Rule files that `docroute init` and `docroute demo` copy."""
