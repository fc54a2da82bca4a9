# Only has to be found.
