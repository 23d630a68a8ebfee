import pytest

from kbgit.features.ingest.repository.graph import Graph
from kbgit.features.ingest.repository.workflows import _calls
from tests.features.ingest.test_mapping import mapped

CODE = """Symbol: shop/run.py#run_command
def run_command(command):
    child = Popen(
        command,
        shell=False,
    )
    return child.returncode
"""


def quotes(text, quote, shown, **options):
    graph = Graph(mapped({"a.py": ""}), "raw/notes/map.md")
    facts = graph.facts([{"text": text, "quote": quote}], shown, **options)
    assert len(facts) + len(graph.refused) == 1
    return [graph.evidence[fact.evidence[0]].text for fact in facts]


def test_a_short_line_of_code_is_quoted_with_its_symbol():
    claim = "run_command uses no shell, so pipes and globs are not interpreted."
    assert quotes(claim, "shell=False,", CODE) == ["`run_command` has `shell=False,`"]


def test_neighbouring_lines_are_quoted_only_if_the_claim_needs_them():
    [quote] = quotes("The child starts through Popen.", "shell=False,", CODE)
    assert "Popen(" in quote and "def " not in quote


def test_a_real_quote_does_not_carry_an_unrelated_claim():
    assert quotes("It mines bitcoin for the author.", "shell=False,", CODE) == []


def test_a_quote_may_run_into_a_list():
    text = "The first of these wins:\n\n- The value in the file.\n- The value in the shell.\n"
    [quote] = quotes("The file wins over the shell.", text, text, is_prose=True)
    assert "first of these" in quote and "in the shell" in quote
    assert quotes("The file wins.", text + "- The value on the moon.", text, is_prose=True) == []


def test_tracing_is_shown_the_calls_in_their_order():
    main = "from b import load, save\ndef main():\n    data = load()\n    print(save(data))\n"
    repo = mapped({"a.py": main, "b.py": "def save(x): ...\ndef load(): ...\n"})
    assert _calls(repo, "a.py") == "\nmain calls load, save"


@pytest.mark.parametrize("mark", ["#", "#:", "//", "///", "*"])
@pytest.mark.parametrize("is_marked", [True, False])
def test_a_wrapped_comment_may_be_quoted_with_or_without_its_marks(mark, is_marked):
    comment = f"{mark} The child is never\n    {mark} given a shell."
    quote = comment if is_marked else "The child is never given a shell."
    [found] = quotes("The child gets no shell.", quote, f"{CODE}    {comment}\n")
    assert "child is never" in found and "given a shell" in found
