"""The k best conjunctions: by branch and bound on bitsets, by KORA's enumeration, or among a beam's finalists.

A *term* is one condition, as in `search.terms`. An *item* is what a rule says of one column: a term, or the two terms
of an interval. A rule is a row of positions in an array of terms, padded with `NO_TERM`.
"""
