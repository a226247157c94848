"""Files and frames as typed columns."""
