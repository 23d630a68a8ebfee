"""Tags and refs for a sentence, when there is no model to choose them."""

import posixpath
import re
from collections.abc import Iterable

from kbgit.features.compile.language.claims import words

# Names that are also everyday words, such as `make` and `go`, would tag the wrong pages.
_TOOLS = """
    alembic ansible aws axios bazel biome bun cargo celery cmake cypress deno django docker dynamodb
    elasticsearch esbuild eslint fastapi flask git github gitlab gradle graphql grpc helm httpx
    java javascript jenkins jest kafka kotlin kubernetes maven memcached mongodb mypy mysql nginx
    node npm numpy pandas pip playwright pnpm poetry postgres prettier prisma protobuf pydantic
    pytest python pytorch rabbitmq react redis ruby ruff rust s3 sentry sqlalchemy sqlite stripe
    svelte tailwind terraform tox typescript uv vite vitest vue webpack yarn zod
"""
# A project has one of each for a given job.
_RIVALS = (
    "postgres mysql mariadb sqlite mongodb dynamodb",
    "redis memcached valkey",
    "kafka rabbitmq sqs nats",
    "celery rq dramatiq",
    "npm pnpm yarn",
    "pip poetry pipenv uv",
    "jest vitest mocha",
    "pytest unittest",
    "cypress playwright selenium",
    "webpack vite esbuild parcel",
    "react vue svelte angular",
    "django flask fastapi",
    "prisma drizzle typeorm",
    "maven gradle",
    "heroku vercel netlify",
    "aws gcp azure",
    "tabs spaces",
)
_SPELLINGS = {"postgresql": "postgres", "k8s": "kubernetes", "nodejs": "node", "mongo": "mongodb"}
_DOMAINS = {
    "api": "api endpoint webhook graphql grpc",
    "auth": "auth authentication login oauth jwt sso password",
    "billing": "billing invoice payment refund",
    "caching": "cache",
    "ci": "ci pipeline",
    "concurrency": "thread mutex deadlock race concurrent async",
    "config": "config configuration",
    "database": "database db sql migration postgres postgresql mysql sqlite",
    "dependencies": "dependency lockfile",
    "deployment": "deploy deployment release production staging rollout",
    "logging": "logging logger",
    "performance": "performance latency slow",
    "security": "security secret credential encrypt vulnerability",
    "testing": "test fixture mock flaky pytest jest vitest",
    "ui": "ui css frontend",
}
_PATH = re.compile(r"(?<![\w/:.~-])(?:[\w.-]+/)*[\w-]+\.[a-z]{1,5}\b")
_WORKFLOW = re.compile(
    r"\b(?:prs?|pull requests?|commits?|merg\w+|push\w*|branch\w*|migrations?|releases?|deploy\w*"
    r"|production|staging|ci|tests|dependenc\w+|secrets?|logs|database|schema|repo|codebase)\b",
    re.I,
)
_VAGUE_NAMES = "index main init utils util test tests types config app lib mod readme package"


def tools_in(text: str) -> list[str]:
    known = {*_TOOLS.split(), *" ".join(_RIVALS).split()}
    names = (_SPELLINGS.get(name, name) for name in re.findall(r"\w+", text.lower()))
    return [name for name in dict.fromkeys(names) if name in known]


def is_about_workflow(text: str) -> bool:
    """Return True if the text is about a tool or the work, as against a feature of the product."""
    return bool(tools_in(text) or _WORKFLOW.search(text))


def are_rivals(some: set[str], others: set[str]) -> bool:
    groups = map(str.split, _RIVALS)
    return any(some.intersection(group) and others.intersection(group) for group in groups)


def is_general_purpose(name: str) -> bool:
    """Return True if the tool is used along with others, whatever the job."""
    return name in "docker git java javascript kubernetes node python rust typescript".split()


def tags_for(text: str) -> tuple[str, ...]:
    tools = [f"tool/{name}" for name in tools_in(text) if name in _TOOLS.split()]
    domains = [f"domain/{name}" for name, cues in _DOMAINS.items() if words(cues) & words(text)]
    return (*domains[:2], *tools[:3])


def refs_for(text: str, touched: Iterable[str]) -> tuple[str, ...]:
    """Return the paths in the text, and touched files that it names ("tokens": `tokens.py`)."""

    def is_named(path: str) -> bool:
        name = words(posixpath.basename(path).partition(".")[0]) - words(_VAGUE_NAMES)
        return bool(name) and name <= words(text)

    return tuple(dict.fromkeys([*_PATH.findall(text), *filter(is_named, touched)]))[:3]
