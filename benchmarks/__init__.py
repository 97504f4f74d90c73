"""tarazu beside its peers, on the same synthetic data, with the answers checked equal."""
