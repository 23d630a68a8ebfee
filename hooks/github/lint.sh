#!/usr/bin/env bash
# Lints a checkout of the memory branch, of any depth. Only errors that the change brings fail it.
set -euo pipefail

base="${KB_BEFORE:-}"
if [ -n "${GITHUB_BASE_REF:-}" ]; then base="refs/heads/$GITHUB_BASE_REF"; fi

# A new branch, or one whose history was replaced, has nothing to be compared with.
if [ -n "${base//0/}" ] && git fetch --quiet --no-tags origin "$base"; then
  since="$(git rev-parse FETCH_HEAD)"
  if [ -n "${GITHUB_BASE_REF:-}" ]; then
    # The base may have moved on since this merge was made.
    since="$(git merge-base HEAD "$since" || echo "$since")"
  fi
  kb lint . --since "$since" --format github
else
  kb lint . --format github
fi
