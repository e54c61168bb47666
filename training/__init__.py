"""Makes the encoder's weights from generated shapes and simulated sketches. See docs/model-card.md."""
