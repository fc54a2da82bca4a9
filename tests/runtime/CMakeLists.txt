# Programs of their own, for what depends on how a process starts, ends and uses threads.
