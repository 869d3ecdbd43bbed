"""What makes a review helpful: the labels, features, models and statistics of the study."""
