"""Whole jobs that the command line and the console both call."""
