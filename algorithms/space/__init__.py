"""Where points are: on a plane or a globe, stacked or apart, and beside which others."""
