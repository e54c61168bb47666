"""Making a query: the canvas and its tools."""
