"""From a folder to its index: scanning, what changed, and the worker processes."""
