"""The search page: filters, the grid of results, and what can be done with one."""
