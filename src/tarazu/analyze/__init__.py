"""From counts to results. Verdicts and remarks are codes; their words belong to `render`."""
