"""The order of reviews on a shop's page."""
