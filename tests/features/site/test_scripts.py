"""What Biome cannot check in the site's modules: how they are joined, and namespace members."""

import re
from pathlib import Path

from kbgit.features.site import scripts

STATIC = Path(scripts.__file__).with_name("static")
MODULES = {path.name: path.read_text("utf-8") for path in STATIC.glob("*.js")}


def test_a_module_runs_after_those_that_it_imports():
    script = scripts.join_modules(
        {
            "app.js": 'import {\n  a,\n} from "./one.js";\nimport * as Two from "./two.js";\n',
            "one.js": 'import * as Two from "./two.js";\nexport const a = Two.b();\n',
            "two.js": "const hidden = 1;\nexport async function b() {}\n",
        }
    )
    assert re.findall(r'^kbModules\["(.*)"\]', script, re.M) == ["two.js", "one.js", "app.js"]
    assert re.findall(r"^return (.*);", script, re.M) == ["{ b }", "{ a }", "{  }"]


def test_the_modules_use_only_forms_that_can_be_joined():
    assert re.findall(r"^(?:import|export)\b.*", scripts.join_modules(MODULES), re.M) == []


def test_every_export_is_used_and_every_name_used_is_exported():
    exported, used = set(), set()
    for name, source in MODULES.items():
        exports = re.findall(r"^export (?:const|function|async function) (\w+)", source, re.M)
        exported |= {(name, export) for export in exports}
        for members, module in re.findall(r'^import \{([^}]*)\} from "\./(.*)"', source, re.M):
            used |= {(module, member) for member in re.findall(r"\w+", members)}
        for alias, module in re.findall(r'^import \* as (\w+) from "\./(.*)"', source, re.M):
            used |= {(module, member) for member in re.findall(rf"\b{alias}\.(\w+)", source)}
    assert used == exported
