"""Plain values and plain arithmetic about shapes, with no geometry kernel."""
