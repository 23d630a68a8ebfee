#!/usr/bin/env bash
# Reports the pages that a pull request makes stale. Runs in a checkout of any depth.
set -euo pipefail

branch="${KB_MEMORY_BRANCH:-kb/memory}"
address="${KB_MEMORY_REMOTE:-}"
base="${KB_BASE_REF:-${GITHUB_BASE_REF:-}}"
summary="${GITHUB_STEP_SUMMARY:-/dev/null}"
export GIT_TERMINAL_PROMPT=0

give_up() {
  echo "::error::No page was checked: $1"
  echo "No page was checked: $1" >>"$summary"
  exit 3
}

# Verdicts rest on history: where code moved, and whether a page's work was merged.
fetch=(fetch --quiet --no-tags)
wanted=("+refs/heads/*:refs/remotes/origin/*")
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
  fetch+=(--unshallow)
  wanted+=("$(git rev-parse HEAD)")
fi
if git config remote.origin.partialclonefilter >/dev/null; then
  fetch+=(--refetch --no-filter)
fi
git "${fetch[@]}" origin "${wanted[@]}" ||
  give_up "the code's history could not be fetched. Keep the checkout's credentials."

# The base's copy comes first, so that a pull request cannot choose what it is checked against.
pointer="$(git cat-file blob "refs/remotes/origin/$base:.kb-remote" 2>/dev/null ||
  git cat-file blob HEAD:.kb-remote 2>/dev/null || true)"
pointed() {
  printf '%s\n' "${pointer#$'\xef\xbb\xbf'}" | tr -d '\r' |
    sed -n -E "s/[[:space:]]+(#.*)?\$//; s/^$1:[[:space:]]*[\"']?([^\"']*)[\"']?\$/\\1/p"
}
if [ -n "$pointer" ]; then
  address="${address:-$(pointed remote)}"
  [ -n "$address" ] || give_up ".kb-remote names no address. Make it 'remote: URL'."
  named_branch="$(pointed branch)"
  branch="${named_branch:-$branch}"
fi
if [ -z "$address" ] && [ "${KB_MEMORY_IS_ELSEWHERE:-false}" = true ]; then
  give_up "memory is on its own remote. Commit .kb-remote, or set KB_MEMORY_REMOTE."
fi

# The job's credentials belong to this checkout, so the vault is fetched through it.
memory="refs/remotes/origin/$branch"
if [ -n "$address" ]; then
  memory=refs/kb/memory-to-check
  git fetch --quiet --no-tags -- "$address" "+refs/heads/$branch:$memory" ||
    give_up "$branch could not be fetched from the memory's own remote. Set KB_MEMORY_REMOTE to an address that this job can read."
elif ! git show-ref --quiet --verify "$memory"; then
  other="$(git for-each-ref --format='%(refname):kb.yaml %(refname:lstrip=3)' refs/remotes/origin |
    git cat-file --batch-check='found %(rest)' | sed -n 's/^found //p' | sed -n 1p)"
  [ -z "$other" ] ||
    give_up "there is no $branch branch, but $other holds memory. Set KB_MEMORY_BRANCH to the right one."
  give_up "$branch is not on origin. Run 'kb push', or commit .kb-remote if memory has its own remote."
fi
vault="$(mktemp -d "${RUNNER_TEMP:-/tmp}/kb.XXXXXX")"
trap 'rm -rf "$vault"' EXIT
git init --quiet "$vault"
git -C "$vault" fetch --quiet --update-shallow "$PWD" "$memory"
git -C "$vault" checkout --quiet --detach FETCH_HEAD

options=(--vault-path "$vault")
if [ -n "$base" ]; then options+=(--since "refs/remotes/origin/$base"); fi

status=0
kb stale "${options[@]}" --format github || status=$?
if [ "$status" -gt 1 ]; then exit "$status"; fi
kb stale "${options[@]}" --format markdown >>"$summary" || [ $? = 1 ]
if [ "${KB_FAIL_ON_STALE:-false}" = true ]; then exit "$status"; fi
