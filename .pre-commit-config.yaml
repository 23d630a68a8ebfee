# Checks for kb's own code. They use the environment that the README's test command makes.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --check
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^kbgit/
        pass_filenames: false
      - id: import-contracts
        name: import contracts
        entry: .venv/bin/lint-imports
        language: system
        files: ^kbgit/
        pass_filenames: false
      - id: biome
        name: biome (the site's scripts and styles)
        entry: biome check --error-on-warnings
        language: node
        additional_dependencies: ["@biomejs/biome@2.6.12"]
        files: ^(kbgit/features/site/static/|biome\.json)
        pass_filenames: false
