"""The Processing tools, one to a file: parameters, read, call, write."""
