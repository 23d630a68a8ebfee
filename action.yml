name: kb
description: Lists the memory pages that a pull request makes stale, or lints the memory branch.

inputs:
  check:
    description: "`stale` on the code, or `lint` on the memory branch."
    default: stale
  memory-branch:
    description: The branch that holds the vault.
    default: kb/memory
  memory-remote:
    description: The address of the memory's own remote. By default, the one in .kb-remote.
    default: ""
  base:
    description: The branch to compare with. By default, the pull request's base.
    default: ""
  fail-on-stale:
    description: Whether a stale page fails the job.
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install kb
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # In a container the interpreter is not where it was built, and must be shown its library.
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/kb-venv"
        "$RUNNER_TEMP/kb-venv/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the pages
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        KB_BEFORE: ${{ github.event.before }}
        KB_CHECK: ${{ inputs.check }}
        KB_MEMORY_BRANCH: ${{ inputs.memory-branch }}
        KB_MEMORY_REMOTE: ${{ inputs.memory-remote }}
        KB_BASE_REF: ${{ inputs.base }}
        KB_FAIL_ON_STALE: ${{ inputs.fail-on-stale }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/*}/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export PATH="$RUNNER_TEMP/kb-venv/bin:$PATH"
        case "$KB_CHECK" in
          stale) bash "$GITHUB_ACTION_PATH/hooks/github/stale.sh" ;;
          lint) bash "$GITHUB_ACTION_PATH/hooks/github/lint.sh" ;;
          *) echo "::error::check must be stale or lint"; exit 2 ;;
        esac
