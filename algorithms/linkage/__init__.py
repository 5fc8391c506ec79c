"""Linkage: candidate pairs, a log likelihood ratio for each kind of evidence, one matcher."""
