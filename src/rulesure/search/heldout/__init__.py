"""Beam search on some rows, with its best rules counted on others: what an audit repeats thousands of times."""
