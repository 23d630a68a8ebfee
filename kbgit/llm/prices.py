"""What tokens cost, in dollars."""

from kbgit.llm.call import Options

# (input, output) for a million tokens. The first name that a model's id contains applies, so an
# unlisted version is priced like its family and the daily cap still holds.
LIST_PRICES = {
    "haiku-5": (0.1, 0.5),
    "haiku": (1.0, 5.0),
    "sonnet-5": (2.0, 10.0),
    "sonnet": (3.0, 15.0),
    "opus-5-": (4.0, 20.0),
    "opus": (5.0, 25.0),
    "claude": (10.0, 50.0),
}
CACHE_WRITE = 1.25
CACHE_READ = 0.1
# Codex and Gemini CLI report tokens and no cost. These are assumptions, not list prices. They
# lean high, so that the daily cap holds.
ASSUMED_PRICES = {"codex": (5.0, 30.0), "gemini": (2.0, 12.0)}


def cost_of(
    options: Options, input_tokens: float, output_tokens: float, backend: str = ""
) -> float:
    """Return the dollars, which are zero for a model with no known price, such as a local one."""
    known = (price for name, price in LIST_PRICES.items() if name in options.model)
    input_price, output_price = next(known, ASSUMED_PRICES.get(backend, (0.0, 0.0)))
    return (
        input_tokens * (options.input_price or input_price)
        + output_tokens * (options.output_price or output_price)
    ) / 1e6
