"""Builds the index of pages, and finds pages in it for `kb search`, `kb ask` and `kb map`.

Start with `index`. An update goes through `scan`, `reader`, `entries` and `writer`. A search goes
through `finder`, and with the `semantic` extra through `vectors` and `cross_encoder`.
"""
