"""Pages written straight to a vault's folder, as an editor would."""

from kbgit.store.create import create_vault
from kbgit.vault.index import open_index
from kbgit.vault.workspace import enable, open_workspace
from tests.support.vaults import write_files


def put(ws, name, title, body="Some text.", type="concept", **meta):
    lines = "".join(f"{key}: {value}\n" for key, value in meta.items())
    path = f"{name if '/' in name else 'wiki/' + name}.md"
    write_files(ws.vault, {path: f'---\ntitle: "{title}"\ntype: {type}\n{lines}---\n{body}\n'})
    return path


def indexed(ws):
    open_index(ws).close()
    return ws.places


def personal_vault(home):
    create_vault(home / "kb")
    ws = open_workspace(home / "kb")
    enable(ws)
    return ws


def names(found):
    paths = (item["path"] if isinstance(item, dict) else item.path for item in found)
    return [path.rpartition("/")[2].removesuffix(".md") for path in paths]
