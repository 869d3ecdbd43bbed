"""What the tree rankers read from a review, and the small learners that they share."""
