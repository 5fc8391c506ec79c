"""Lines and sheets in noise: patches, the curves and sheets that they make, and their points."""
