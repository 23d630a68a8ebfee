# The vault's format. kb refuses a vault whose format is newer than its own.
format: 1

# Page types, by family. Only repository ingestion writes the code family.
types:
  wiki: [concept, connection, entity, comparison, overview, source-summary, qa]
  practice: [tenet, decision, pattern, anti-pattern, process, learning]
  belief: [hypothesis, false-belief]
  code: [workflow, principle, implementation, environment, heuristic]

# Typed links: properties that hold quoted wikilinks, and the types at their ends.
links:
  step: {from: workflow, to: principle}
  implemented_by: {from: principle, to: implementation}
  requires_env: {from: implementation, to: environment}
  uses_heuristic: {from: any, to: heuristic}
  supersedes: {from: any, to: any}

# Levels of lint rules: error, warning, info or off. Errors block a commit.
# `kb lint --explain RULE` says what a rule looks for.
lint:
  dead-link: error
  dead-heading: warning
  dead-block: warning
  ambiguous-link: warning
  unquoted-link: warning
  link-ends: warning
  link-cycle: warning
  invalid-frontmatter: error
  missing-frontmatter: error
  missing-title: error
  missing-type: error
  unknown-type: warning
  invalid-property: warning
  duplicate-title: warning
  orphan: info
  missing-backlink: off
  sparse-page: info
  oversized-page: warning
  uncompiled-source: info
  changed-source: warning
  stale-page: warning
  secret-value: error
  unportable-name: error
  conflict-marker: error
  long-instructions: warning
  invalid-config: error
  contradiction: warning
  gap: warning
