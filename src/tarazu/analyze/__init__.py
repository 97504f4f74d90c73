"""From summaries to results: a `marginal` estimate, a `paired` difference, and `gaps` between groups.

The rest puts those three together. Verdicts and remarks are codes, and an undefined number is NaN until it is an
`Estimate`, so callers turn NumPy's warnings off.
"""
