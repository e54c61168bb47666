"""Strokes, SVG or a picture -> one framed line image."""
