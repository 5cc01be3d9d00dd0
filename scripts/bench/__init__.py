"""Time dray through each of its interfaces, as Markdown tables. `make bench` runs it.

It needs Linux or macOS, and a quiet machine. Each module here names its tables in PARTS.
"""
