"""A download's texts and labels, as `baseline` and `train` read them."""
