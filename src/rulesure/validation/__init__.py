"""Complete cross-validation."""
