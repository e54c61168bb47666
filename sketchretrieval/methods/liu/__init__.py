"""Liu et al. 2013: ring features, visual words, representative views and the user's Markov profile."""
