"""What all neural rankers share, and the networks that PREMISE is compared with."""
