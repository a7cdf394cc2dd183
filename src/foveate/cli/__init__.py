"""The foveate command. Modules import their work lazily, to keep start-up short."""
