"""Vendor files, users' tables and the .fov recording."""
