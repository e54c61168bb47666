"""Giving a solid a history: finding the steps that make it, writing them as native features, and resizing it."""
