# Copy to .github/workflows/idemrig.yml, and set the variable IDEMRIG_REPOSITORY to OWNER/NAME.
name: idempotency
on: [push, pull_request]
permissions:
  contents: read

jobs:
  idemrig:
    runs-on: ubuntu-24.04 # or ubuntu-24.04-arm
    steps:
      - uses: actions/checkout@v7
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.IDEMRIG_REPOSITORY }}
          path: .idemrig
      # Build your server here, and install the programs of its stores, such as postgresql.
      - uses: ./.idemrig
        with:
          target: idemrig.yaml
          baseline: idemrig.baseline.yaml
