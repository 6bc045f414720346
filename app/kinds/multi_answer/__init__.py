"""Each answer to a question is true or false."""
