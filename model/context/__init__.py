"""What is known of a review besides its content: its reviewer's record, and the shop's own columns."""
