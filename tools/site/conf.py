"""Sphinx's settings for the manual, which tools/manual builds."""

project = "weft"
extensions = ["myst_parser"]
myst_enable_extensions = ["deflist"]
myst_heading_anchors = 4  # With the same names as a git host gives them.
highlight_language = "none"

html_theme = "furo"
html_title = "weft"
html_show_copyright = False
html_copy_source = False
