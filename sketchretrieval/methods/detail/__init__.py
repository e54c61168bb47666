"""Finding the parts that contain a drawn feature."""
