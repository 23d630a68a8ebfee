"""The back ends: the ways to put a question to a model, for every command that uses one.

Start with `call.py`, which says what a back end takes and returns. `backends.py` lists them, and
`openai_api.py` is a typical one.
"""
