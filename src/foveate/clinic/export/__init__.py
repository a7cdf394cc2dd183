"""Visits as files for other programs. They name no child unless that is asked for."""
