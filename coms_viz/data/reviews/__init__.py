"""A review: the decisions that a user has made about a dataset's files."""
