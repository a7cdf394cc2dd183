"""The operator's console and the child's screen."""
