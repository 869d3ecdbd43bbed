"""The few passages of a review that a page shows in its stead."""
