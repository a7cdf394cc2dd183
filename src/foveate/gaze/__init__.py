"""From gaze samples to fixations, looks and data quality."""
