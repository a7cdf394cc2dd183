"""Children, visits, norms, screening, exports and studies."""
