"""Simulated children. They produce behaviour, and never use an estimator's likelihood."""
