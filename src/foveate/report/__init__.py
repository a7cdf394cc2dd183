"""Every plot and page of results."""
