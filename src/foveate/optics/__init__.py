"""Mueller calculus, the eye and the scanning instrument."""
