from pathlib import Path

import pytest

from kbgit.features.freshness.states import page_states
from kbgit.features.ingest.pipeline import extract, ingest
from kbgit.wiki.source import Source
from tests.support import repository_model
from tests.support.vaults import commit_code, git, make_project, write_files
from tests.support.website import website  # noqa: F401

CART = '''"""Keeps a customer's items until checkout."""
import os
from shop.errors import ShopError


class Cart:
    """The items that one customer has chosen."""

    def total(self):
        # Prices must be summed in cents, because floats lose pennies.
        return sum(item.cents for item in self.items) + int(os.environ["FEE"])


class EmptyCart(ShopError): ...
'''
FILES = {
    "README.md": "# Checkout\n\nCall `checkout` with a cart to place the order.\n",
    "pyproject.toml": '[project]\nname = "shop"\nrequires-python = ">=3.11"\n'
    'scripts = {shop = "shop.cli:checkout"}\n',
    "requirements-docs.txt": "sphinx\n",
    "setup.py": "open('ran', 'w')\n",
    "shop/__init__.py": "",
    "shop/cart.py": CART,
    "shop/cli.py": "from shop.cart import Cart\nfrom shop.errors import ShopError\n\n\n"
    "def checkout(cart: Cart, card: str):\n    return charge(card, cart.total())\n\n\n"
    "class Declined(ShopError): ...\n",
    "shop/errors.py": 'class ShopError(Exception):\n    """Shown to the customer as it is."""\n',
    "shop/export.py": 'from shop.errors import ShopError\nAPI_TOKEN = "hunter2hunter2"\n\n\n'
    "def export_orders(folder, since):\n    return write_all(folder, since)\n\n\n"
    "class NoOrders(ShopError): ...\n",
    "scratch.py": "def experiment(): ...\n",
    "tests/test_cart.py": "from shop.cart import Cart\n",
    "logo.png": b"\x89PNG" + bytes(range(40)),
}
CART_PAGE = "wiki/shop-cart-py.md"


@pytest.fixture
def shop(ws, project):
    (project / "app.py").unlink()
    commit_code(project, FILES)
    return Source.repo(project)


@pytest.fixture
def use_model(monkeypatch, tmp_path):
    def use(fault="", log="requests"):
        for name, value in repository_model.environment(tmp_path / log, fault).items():
            monkeypatch.setenv(name, value)
        return lambda: repository_model.requests(tmp_path / log)

    return use


def of_type(ws, page_type):
    return [page for page in ws.head().pages() if page.type == page_type]


def assert_sound(ws, kb):
    assert kb("lint", "--json").json["findings"] == []
    assert set(page_states(ws, ws.head().pages()).values()) <= {"fresh", "unanchored"}


def test_offline_it_gives_the_map_and_anchored_pages(ws, project, shop, kb):
    assert kb("ingest", ".").code == 0
    cart = ws.head().page(CART_PAGE)
    assert cart.refs == ("shop/cart.py#Cart", "shop/cart.py#EmptyCart")
    assert len(cart.anchors) == 2
    assert cart.values("requires_env")[0] == "[[python-environment-pyproject-toml]]"
    assert "In `Cart.total`: Prices must be summed in cents" in cart.body
    assert "Used by [[shop-cli-py|shop/cli.py]]" in cart.body
    assert "Python >=3.11" in ws.head().page("wiki/python-environment-pyproject-toml.md").body
    [pattern] = of_type(ws, "pattern")
    assert (pattern.title, pattern.body.count("|document]]")) == ("Types build on ShopError", 3)
    assert all(f"`{path}`" in ws.head().page("raw/map-of-shop.md").body for path in FILES)
    assert "Keeps a customer's items" in kb("why", "shop/cart.py").out
    assert not (project / "ran").exists()
    assert "hunter2" not in git(ws.vault, "log", "--all", "-p")
    assert not kb("status", "--json").json["pending"]
    assert_sound(ws, kb)


def test_a_second_run_changes_only_what_changed(ws, project, shop, kb):
    ingest(ws, shop)
    git(project, "commit", "-qm", "Nothing", "--allow-empty")
    assert ingest(ws, shop).commit is None
    commit_code(project, {"shop/cart.py": CART.replace("sum(", "max(")})
    assert ingest(ws, shop).pages == (CART_PAGE,)
    git(project, "rm", "-q", "shop/export.py")
    ingest(ws, shop)
    assert "wiki/shop-export-py.md" not in ws.head()
    assert_sound(ws, kb)


def test_what_a_person_did_to_the_pages_survives(ws, project, shop, kb):
    ingest(ws, shop)
    with open(ws.vault / CART_PAGE, "a") as file:
        file.write("\n## Mine\n\nThe total is a sum.\n")
    assert kb("mv", "shop-cart-py", "the-cart", "--yes").code == 0
    assert kb("rm", "scratch-py", "--yes").code == 0
    commit_code(project, {"shop/cart.py": CART.replace("sum(", "max(").replace("chosen", "picked")})
    ingest(ws, shop)
    cart = ws.head().page("wiki/the-cart.md")
    assert "The total is a sum." in cart.body
    assert "has picked" in cart.body
    assert not cart.flag("disputed")
    assert page_states(ws, [cart]) == {cart.path: "stale"}
    assert CART_PAGE not in ws.head()
    assert "wiki/scratch-py.md" not in ws.head()


def test_a_branch_of_the_project_is_unmerged_until_it_arrives(ws, project, shop):
    git(project, "switch", "-qc", "tax")
    commit_code(project, {"shop/tax.py": "def vat(cents):\n    return cents // 5\n"})
    git(project, "switch", "-q", "main")
    ingest(ws, Source.repo(project, branch="tax"))
    tax = ws.head().page("wiki/shop-tax-py.md")
    assert page_states(ws, [tax]) == {tax.path: "unmerged"}
    git(project, "merge", "-q", "tax")
    assert page_states(ws, [tax]) == {tax.path: "fresh"}


def test_another_projects_code_is_named_but_not_checked_against_this_one(ws, tmp_path, kb):
    other = make_project(tmp_path / "other")
    git(other, "switch", "-qc", "next")
    commit_code(other, FILES)
    git(other, "switch", "-q", "main")
    run = kb("ingest", other.as_uri(), "--branch", "nope", "--yes")
    assert (run.code, "nope not found" in run.err) == (3, True)
    assert kb("ingest", other.as_uri(), "--branch", "next", "--yes").code == 0
    cart = ws.head().page("wiki/shop-shop-cart-py.md")
    assert (cart.refs, cart.values("symbols")[0]) == ((), "shop/cart.py#Cart")
    assert_sound(ws, kb)


def test_a_repositorys_own_git_settings_run_nothing(ws, tmp_path):
    other = make_project(tmp_path / "other")
    write_files(other, {"monitor": f"#!/bin/sh\ntouch '{tmp_path}/ran'\n"})
    (other / "monitor").chmod(0o755)
    git(other, "config", "core.fsmonitor", str(other / "monitor"))
    assert "app.py" in extract(ws, Source.repo(other)).documents[0].text
    assert not (tmp_path / "ran").exists()


def test_the_model_phases_build_the_typed_graph(ws, shop, kb, use_model):
    requests = use_model("misname")
    assert not ingest(ws, shop).failed
    head = ws.head()

    def follow(page, key):
        return [head.page(f"wiki/{link.target}.md") for link in page.links if link.type == key]

    [workflow] = of_type(ws, "workflow")
    principle = follow(workflow, "step")[0]
    [implementation] = follow(principle, "implemented_by")
    assert implementation.refs == ("shop/cli.py#checkout",)  # The audit mended the name.
    assert [page.type for page in follow(implementation, "requires_env")] == ["environment"]
    assert follow(head.page(CART_PAGE), "uses_heuristic")[0].refs == ("shop/cart.py#Cart.total",)
    assert "## How it works" in head.page("wiki/shop-export-py.md").body
    assert "wiki/scratch-py.md" not in head
    assert {request["task"] for request in requests()} == set(repository_model._TASKS)
    assert "hunter2" not in str(requests())
    assert_sound(ws, kb)


def test_only_what_changed_is_sent_again(ws, project, shop, use_model, monkeypatch):
    use_model()
    ingest(ws, shop)
    again = use_model(log="again")
    assert (ingest(ws, shop).commit, again()) == (None, [])
    commit_code(project, {"shop/export.py": FILES["shop/export.py"].replace("write_all", "dump")})
    ingest(ws, shop)
    assert [(r["task"], r["prompt"].count("<item")) for r in again()] == [("repo-orphan", 1)]
    monkeypatch.delenv("KB_BACKEND")
    kept = {
        page.path: page.text for page in ws.head().pages() if page.value("made_by") != "offline"
    }
    ingest(ws, shop)
    assert {path: ws.head().page(path).text for path in kept} == kept


def test_it_estimates_and_asks_before_it_spends(ws, shop, kb, use_model):
    requests = use_model()
    before = ws.store.head()
    assert kb("ingest", ".").code == 4
    assert "Estimate: about" in kb("ingest", ".", "--dry-run").err
    assert (requests(), ws.store.head()) == ([], before)


def test_it_resumes_after_a_kill_and_asks_nothing_twice(ws, shop, kb, kb_process, use_model):
    use_model("kill:4")
    assert kb_process("ingest", ".", "--yes").code == -9
    assert ws.head().page_paths() == []
    requests = use_model()
    assert kb("ingest", ".", "--yes").code == 0
    prompts = [(request["task"], request["prompt"]) for request in requests()]
    assert len(prompts) == len(set(prompts)) > 4
    assert of_type(ws, "principle")
    assert_sound(ws, kb)


def test_a_file_that_the_model_skips_is_asked_about_again(ws, shop, use_model):
    use_model("skip")
    ingest(ws, shop)
    files = [page for page in of_type(ws, "implementation") if page.title.startswith("shop/")]
    assert [page.summary for page in files] == [f"Serves as {page.title}." for page in files]


def test_claims_without_a_real_quote_are_dropped_and_counted(ws, shop, use_model):
    use_model("invent")
    assert ingest(ws, shop).dropped > 0
    assert not any("bitcoin" in page.text for page in ws.head().pages())
    assert CART_PAGE in ws.head()


def test_awkward_names_and_encodings(ws, project, kb):
    code = '"""Café [[menu]] <b>."""\n\n\ndef price():\n    """In ```cents```."""\n'
    names = ["My Tools/a b.py", "缓存.py", "pages/[id].py", "C#/a.py", "Case.py", "case.py"]
    files = dict.fromkeys(names, code)
    commit_code(project, {**files, "wide.py": code.replace("\n", "\r\n").encode("utf-16")})
    assert not ingest(ws, Source.repo(project)).failed
    pages = {page.title: page for page in of_type(ws, "implementation")}
    assert all("Café" in pages[name].summary for name in [*names, "wide.py"])
    assert set(page_states(ws, pages.values()).values()) == {"fresh"}
    assert kb("lint").code == 0


def test_a_hand_edit_to_the_map_costs_no_pages(ws, shop, kb):
    ingest(ws, shop)
    pages = ws.head().page_paths()
    with open(ws.vault / "raw/map-of-shop.md", "a") as file:
        file.write("A remark.\n")
    assert kb("compile").code == 0
    assert ws.head().page_paths() == pages


def test_a_remote_repository_is_the_webs_word(ws, tmp_path, kb, website):  # noqa: F811
    other = make_project(tmp_path / "other")
    commit_code(other, FILES)
    git(other, "update-server-info")
    for file in filter(Path.is_file, (other / ".git").rglob("*")):
        website.pages[f"/shop.git/{file.relative_to(other / '.git')}"] = 200, {}, file.read_bytes()
    website.pages["/shop.git/info/refs?service=git-upload-pack"] = website.pages[
        "/shop.git/info/refs"
    ]
    assert kb("ingest", f"{website.url}/shop.git", "--yes").code == 0
    assert {page.stated_by for page in ws.head().pages()} == {"web"}
    assert "cart" not in kb("context").out


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("bin/ship", "#!/bin/sh\n# usage: ship HOST\n#\n# Sends the site to a host.\n"),
        ("src/Ship.php", "<?php\n/** Sends the site to a host. */\nclass Ship {}\n"),
    ],
)
def test_code_with_no_grammar_still_makes_a_repository(ws, tmp_path, name, text):
    write_files(tmp_path / "tool", {"README.md": "# Tool\n", name: text, "bare.sh": "exit 0\n"})
    ingest(ws, Source(str(tmp_path / "tool")))
    assert [page.summary for page in of_type(ws, "implementation")] == ["Sends the site to a host."]


def test_a_malformed_manifest_is_named(ws, project, shop):
    commit_code(project, {"package.json": "{,}"})
    said = []
    assert ingest(ws, shop, progress=said.append).commit
    assert [line for line in said if "cannot be parsed" in line and "package.json" in line]
