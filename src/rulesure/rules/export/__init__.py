"""A model as SQL, Python, a Polars expression or Markdown. docs/export.md is the manual.

`program` lays out what `predict` computes as steps of named expressions, once; a `Language` only spells them.
"""
