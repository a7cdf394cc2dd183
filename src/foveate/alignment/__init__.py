"""The retinal birefringence exam and its methods."""
