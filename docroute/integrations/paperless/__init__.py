"""docroute in front of paperless-ngx, and behind it."""
