"""What the panel can ask, and what it gets back: plain values, a module a topic."""
