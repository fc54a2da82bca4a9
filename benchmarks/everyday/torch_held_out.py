"""The twins of held_out.cpp. A column-major array is worked on as its transpose."""
