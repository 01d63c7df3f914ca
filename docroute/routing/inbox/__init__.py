"""Watching inboxes: what has arrived, whether it is finished, and how the watcher is doing."""
