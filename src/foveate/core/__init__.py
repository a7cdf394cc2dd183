"""Units, display geometry, samples, frames, recordings, findings and errors."""
