# weft under a consumer's compiler flags.
