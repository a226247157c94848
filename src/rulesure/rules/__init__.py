"""Rules and models as plain data."""
