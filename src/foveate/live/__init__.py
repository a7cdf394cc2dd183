"""The runner of a live exam, and its device sources."""
