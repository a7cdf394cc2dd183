"""Scores methods against the truth of simulated children."""
