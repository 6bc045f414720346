"""What pages work out from the boards: leaders, placings, comparisons and plots."""
