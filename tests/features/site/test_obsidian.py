"""The template's Obsidian settings, and that kb takes its templates for no page."""

import json
import re
from pathlib import Path

import kbgit.features.site
from kbgit.features.ingest.readers.document import Blob
from kbgit.features.ingest.readers.plain import read_markdown
from tests.support.vaults import git, write_files


def setting(ws, path):
    return json.loads((ws.vault / path).read_text())


def test_every_type_has_the_sites_colour(ws):
    groups = setting(ws, ".obsidian/graph.json")["colorGroups"]
    palette = (Path(kbgit.features.site.__file__).parent / "static/palette.js").read_text()
    colours = dict(re.findall(r'\["([\w-]+)", "#(\w{6})"\]', palette))
    for name in ws.head().schema.types:
        # Obsidian matches a part of the value, and takes the first group that matches.
        group = next(group for group in groups if group["query"][len("[type:") : -1] in name)
        assert group == {
            "query": f"[type:{name}]",
            "color": {"a": 1, "rgb": int(colours[name], 16)},
        }


def test_the_folders_that_the_settings_name_exist(ws):
    app = setting(ws, ".obsidian/app.json")
    named = [
        app["newFileFolderPath"],
        app["attachmentFolderPath"],
        setting(ws, ".obsidian/templates.json")["folder"],
        setting(ws, "templates/web-clipper.json")["path"],
    ]
    assert named == ["wiki", "attachments", "templates", "raw"]
    assert all((ws.vault / folder).is_dir() for folder in named)


def test_templates_are_not_pages_but_make_valid_ones(ws, kb):
    assert kb("lint", "--json").json["findings"] == []
    assert kb("graph", "--json").json["edges"] == [] and kb("search", "Alternatives").code == 1
    assert kb("view", "--no-open", "--json").json["pages"] == 0
    templates = list((ws.vault / "templates").glob("*.md"))
    for number, template in enumerate(templates):
        text = template.read_text().replace("{{title}}", f"Note {number}")
        write_files(ws.vault, {f"wiki/Note {number}.md": text})
    report = kb("lint", "--strict", "--json")
    assert report.code == 0 and report.json["pages"] == len(templates) > 0


def test_a_clipping_counts_as_the_webs_word(ws):
    clipper = setting(ws, "templates/web-clipper.json")
    properties = "".join(f'{p["name"]}: "{p["value"]}"\n' for p in clipper["properties"])
    text = f"---\n{properties}---\nText.".replace("{{url}}", "https://example.com/a")
    assert read_markdown(Blob("a.md", "raw/a.md", text.encode()))[0].from_web


def test_obsidians_own_files_stay_untracked(ws):
    names = ("workspace.json", "workspace-mobile.json", "core-plugins.json", "plugins/x/data.json")
    write_files(ws.vault, {".trash/a.md": "", **{f".obsidian/{name}": "{}" for name in names}})
    assert git(ws.vault, "status", "--porcelain") == ""
