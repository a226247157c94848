"""Labelled files of any length: held whole where they are short, and otherwise sampled and streamed."""
