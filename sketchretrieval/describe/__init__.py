"""Line image -> descriptors, one module a cue."""
