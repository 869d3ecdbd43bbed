"""The frozen, pretrained encoders of sentences and of photos."""
