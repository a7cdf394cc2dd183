"""The grating acuity exam, its stimulus and its methods."""
