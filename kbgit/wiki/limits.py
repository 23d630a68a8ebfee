"""Sizes well above real use. Past them kb refuses at once rather than stall."""

PAGE_BYTES = 2 * 1024 * 1024
# Hosts refuse files of 100 MB and warn from 50 MB.
FILE_BYTES = 48 * 1024 * 1024
YAML_BYTES = 256 * 1024
YAML_DEPTH = 32
YAML_NODES = 50_000
# A title that a model writes is cut to this many characters.
LONGEST_TITLE = 120
