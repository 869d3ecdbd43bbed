"""The networks that PREMISE is compared with."""
