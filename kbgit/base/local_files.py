"""The table of every file and folder that kb keeps outside git.

State cannot be rebuilt, and is kept in the user's data folder: `places.in_state(NAME)`.
A cache can be deleted at any time, and is kept in the cache folder: `places.in_cache(NAME)`.
`kb forget` deletes every cache, and treats each piece of state as its row says.

Hooks import this module, so it imports nothing.
"""

STATE = "state"
CACHE = "cache"
# These belong to no one vault, and lie directly in `data_home()` or `cache_home()`.
SHARED_STATE = "shared state"
SHARED_CACHE = "shared cache"

# What an entry can hold.
NO_TEXT = "no text"  # ids, times and addresses on this machine, which a mask would break
TEXT = "text"  # words from the user's sessions, documents or pages
NOTE_TEXT = "note text"  # such words, in files or folders that are named after their note
HISTORY = "history"  # a copy of the vault, which is made afresh when history is rewritten

# For each name: its kind, and what it can hold.
TABLE: dict[str, tuple[str, str]] = {}


def _add(name: str, kind: str, content: str) -> str:
    TABLE[name] = (kind, content)
    return name


def holds(name: str) -> str:
    """Return what the entry can hold. One that the table lacks is taken to hold text."""
    for sqlite_suffix in ("-journal", "-wal", "-shm"):
        name = name.removesuffix(sqlite_suffix)
    _, content = TABLE.get(name, (STATE, TEXT))
    return content


def names_with_text(kind: str) -> list[str]:
    """Return the entries of this kind that can hold a user's words."""
    return [name for name, row in TABLE.items() if row in ((kind, TEXT), (kind, NOTE_TEXT))]


# The vault itself
ENABLED = _add("enabled", STATE, NO_TEXT)  # exists once this user has run `kb init`
LOCATION = _add("location", STATE, NO_TEXT)  # where the vault was last seen
AGENTS = _add("agents", STATE, NO_TEXT)  # the agents that were wired for it
MODEL_ADVICE_SHOWN = _add("model-advice-shown", STATE, NO_TEXT)
FAILURES = _add("failures", STATE, TEXT)  # the last error of each background task
BACKUP = _add("backup.git", STATE, HISTORY)
NEW_BACKUP = _add("backup.new", STATE, HISTORY)  # while the backup is being made afresh
UNSAVED_BACKUP = _add("backup.unsaved", STATE, HISTORY)  # hand edits that are not committed
UNSAVED_BACKUP_LOCK = _add("backup.unsaved.lock", STATE, NO_TEXT)
NEEDS_BACKUP = _add("needs-backup", STATE, NO_TEXT)  # a hook found that the project is a copy
REPOSITORIES = _add("repositories", STATE, NO_TEXT)  # the marks that each clone is known by
OWN_CONTEXT_COPY = _add("context.local.md", STATE, TEXT)  # for when the vault is restored

# What hooks leave for the worker
INBOX = _add("inbox", STATE, NO_TEXT)  # transcripts that wait to be read
OPEN_SESSIONS = _add("open", STATE, NO_TEXT)
UNATTENDED_SESSIONS = _add("unattended", STATE, NO_TEXT)
WORKER_CALLS = _add("calls", STATE, NO_TEXT)
WORKER_LOCK = _add("worker.lock", STATE, NO_TEXT)
USAGE_LOG = _add("usage.log", STATE, TEXT)  # which pages were shown, and when
TOLD = _add("told", STATE, NO_TEXT)  # which new pages the person has been told of

# Capture
POSITIONS = _add("positions.db", STATE, NO_TEXT)  # how far each transcript has been read
NEW_POSITIONS = _add("positions.db.new", STATE, NO_TEXT)  # while it is first being made
CAPTURE_LOCK = _add("capture.lock", STATE, NO_TEXT)
PAUSES = _add("pauses.json", STATE, NO_TEXT)
FORGOT_AT = _add("forgot-at", STATE, NO_TEXT)  # when something was last forgotten
BACKFILL_REQUESTED = _add("backfill-requested", STATE, NO_TEXT)
MISSING_TRANSCRIPTS = _add("missing", STATE, NO_TEXT)
UNREAD = _add("unread", STATE, TEXT)  # turns that wait for a model
DIALOGUE = _add("dialogue", STATE, NOTE_TEXT)  # what was said, for `kb compile --redo`
LOCAL_NOTES = _add("notes", STATE, NOTE_TEXT)  # the part of each note that is not committed
TOUCHED = _add("touched", STATE, NOTE_TEXT)  # the project's files as a session left them
REMEDIES = _add("remedies.jsonl", STATE, TEXT)  # failed commands, and what then worked

# Compile and upkeep
COMPILE_REQUESTED = _add("compile-requested", STATE, NO_TEXT)
COMPILED_ON = _add("compiled-on", STATE, NO_TEXT)
COMPILE_ATTEMPTS = _add("compile-attempts", STATE, NO_TEXT)
REFUSED = _add("refused", STATE, NOTE_TEXT)  # what checks kept out of notes and pages
SAVED_REPLIES = _add("replies", STATE, TEXT)  # answers that are paid for and not yet used
SPEND = _add("spend", STATE, NO_TEXT)
DREAMED_AT = _add("dreamed-at", STATE, NO_TEXT)
SCOPE_OFFERED = _add("scope-offered", STATE, NO_TEXT)  # older refs were looked over
IMPORTED_FILES = _add("imported-files", STATE, NO_TEXT)  # uncommitted ones, that pages follow

# Sharing
SYNC = _add("sync", STATE, NO_TEXT)  # what is known of remotes, and of the files that they sent
PACK_BLOCKS = _add("pack-blocks.json", STATE, NO_TEXT)  # the files that keep a pack's block

# Caches that hooks read
SEARCH = _add("search", CACHE, TEXT)
BRIEF = _add("brief", CACHE, TEXT)
HANDOFF = _add("handoff", CACHE, TEXT)  # where sessions stopped, and what they left open
INJECT_SETTINGS = _add("inject-settings", CACHE, NO_TEXT)
CONTEXTS = _add("contexts", CACHE, TEXT)  # what each session has been shown
LAST_INJECTION = _add("last-injection", CACHE, TEXT)
VERDICTS = _add("verdicts", CACHE, TEXT)  # whether each reference to code is still fresh
NAME_VERDICTS = _add("name-verdicts", CACHE, TEXT)  # where each quoted name is, or was
LATER_DECISIONS = _add("later-decisions", CACHE, TEXT)  # those that a release branch came before
HASHED = _add("hashed", CACHE, NO_TEXT)  # the hashes of the project's files

# Other caches
CATALOG = _add("catalog", CACHE, TEXT)  # a row for each page
CATALOG_ROWS = _add("catalog-rows", CACHE, TEXT)  # written only by kb 0.1.0
REFRESH_LOCK = _add("refresh.lock", CACHE, NO_TEXT)
REFS = _add("refs", CACHE, TEXT)  # each page's references to code
NAME_CHECKS = _add("name-checks", CACHE, TEXT)  # what checking each quoted name found
FINDINGS = _add("findings", CACHE, TEXT)  # what checking each reference found
REFRESHED = _add("refreshed", CACHE, NO_TEXT)  # how far `kb refresh` has got
REBUILT = _add("rebuilt", CACHE, NO_TEXT)  # the code that generated pages were last checked on
OUTLINES = _add("outlines", CACHE, TEXT)  # of the files of an ingested repository
ANSWERS = _add("answers", CACHE, TEXT)  # what a model said of a document or repository
UNCOMPARED = _add("uncompared", CACHE, TEXT)  # new pages to check for contradictions
UPKEEP_DECLINED = _add("upkeep-declined", CACHE, NO_TEXT)
LAST_SYNC = _add("last-sync", CACHE, NO_TEXT)
SCRATCH = _add("scratch", CACHE, TEXT)  # a throwaway repository, while one command uses it
SITE = _add("site", CACHE, TEXT)
SITE_LOCK = _add("site.lock", CACHE, NO_TEXT)

# Shared by all of a user's vaults
INSTALLATION = _add("installation", SHARED_STATE, NO_TEXT)  # how hooks start kb
WIRING = _add("wiring", SHARED_STATE, NO_TEXT)  # agents' settings as they were before `kb init`
ASSEMBLE_LOCK = _add("assemble.lock", SHARED_STATE, NO_TEXT)
DIGEST = _add("digest", SHARED_STATE, TEXT)  # the versions of the pack that spans projects
LOG = _add("kb.log", SHARED_CACHE, TEXT)  # what went wrong, with tracebacks
OLDER_LOG = _add("kb.log.1", SHARED_CACHE, TEXT)
LAST_ERROR = _add("last-error.log", SHARED_CACHE, TEXT)  # written only by kb 0.1.0
PARSED_SETTINGS = _add("settings", SHARED_CACHE, NO_TEXT)
UNREACHABLE_MODELS = _add("unreachable", SHARED_CACHE, NO_TEXT)
