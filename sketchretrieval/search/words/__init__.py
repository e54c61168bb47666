"""Words and sizes as people type them: `terms` reads the text, and `matching` scores the parts against it."""
