"""Turning solids into plain values."""
