"""The rule search engine."""
