"""Zhang et al. 2019: light-field views, the skeleton strength map and histograms at a skeleton's ends."""
