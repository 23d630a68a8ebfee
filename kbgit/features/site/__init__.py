"""`kb view`: writes the vault as a static site that opens from disk.

Start at `run.view`. It reads each vault (`vault_reader`), replays the commits (`timeline`), turns
pages, commits and code into plain records, and writes them as files (`bundle`, `folder`). All text
passes through `masking` on the way. The browser's side is in `static/`, and starts at `app.js`.
"""
