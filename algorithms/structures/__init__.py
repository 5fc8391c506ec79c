"""Lines and sheets in noise.

A *patch* is a place where a line or sheet shows, out to its *reach*. Its *width* is the standard
deviation of the sites about it. Patches chain into a line's *course*, or lie flush in a sheet.
Either makes a *claim* on the sites around it, and its *members* are those where it is denser than
the background. *Evidence* is a log likelihood ratio against the background alone.
"""
