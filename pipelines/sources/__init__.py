"""Reading the users' review and product files."""
