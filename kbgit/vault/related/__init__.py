"""The one way to find related pages, for compile, dream, reorganise and contradictions.

`scoring.py` says how closely two pages are related, and why. `nearest.py` finds the candidates for
one page or text in the search index. `all_pairs.py` finds them for a whole vault at once, through
`likeness.py`. `meaning.py` adds embeddings, if they are installed.
"""
