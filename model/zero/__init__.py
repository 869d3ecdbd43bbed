"""premise-zero: PREMISE's top-K matching on pretrained vectors, which needs no votes and no training."""
