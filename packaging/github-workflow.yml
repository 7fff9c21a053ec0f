# Copy to .github/workflows/idemrig.yml, and set the variable IDEMRIG_REPOSITORY to OWNER/NAME.
name: idempotency
on: [push, pull_request]
permissions:
  contents: read

jobs:
  idemrig:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.IDEMRIG_REPOSITORY }}
          path: .idemrig
      # Build your server here.
      - uses: ./.idemrig
        with:
          target: idemrig.yaml
          baseline: idemrig.baseline.yaml
