"""How far a model can be trusted on new rows."""
