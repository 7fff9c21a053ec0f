name: idemrig
description: Check that retries with an idempotency key are safe, and keep the reports.

inputs:
  target:
    description: The target file.
    default: idemrig.yaml
  baseline:
    description: A file of known findings, if there is one.
    default: ""
  arguments:
    description: More options for `idemrig check`, separated by spaces.
    default: ""
  artifact:
    description: The name under which the reports are kept. Each job needs its own.
    default: idemrig-reports

runs:
  using: composite
  steps:
    - name: Build idemrig
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/setup.sh" build
        make -C "$GITHUB_ACTION_PATH" -j"$(nproc)" build/idemrig

    - name: Check
      shell: bash
      env:
        IDEMRIG_TARGET: ${{ inputs.target }}
        IDEMRIG_BASELINE: ${{ inputs.baseline }}
        IDEMRIG_ARGUMENTS: ${{ inputs.arguments }}
      run: |
        "$GITHUB_ACTION_PATH/packaging/github-gate.sh"

    - name: Keep the reports
      if: always()
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: idemrig-reports
