# Copy into .gitlab-ci.yml, and set the variable IDEMRIG_GIT_URL to idemrig's repository.
idemrig:
  image: debian:bookworm
  before_script:
    - apt-get update && apt-get install -y --no-install-recommends git ca-certificates
    - git clone --depth 1 "$IDEMRIG_GIT_URL" /tmp/idemrig
    - /tmp/idemrig/scripts/setup.sh build
    - make -C /tmp/idemrig -j"$(nproc)" install
    # Build your server here.
  script:
    - >-
      idemrig check --baseline idemrig.baseline.yaml --logs idemrig-reports/logs
      --junit idemrig-reports/junit.xml --html idemrig-reports/report.html
  artifacts:
    when: always
    paths: [idemrig-reports]
    reports:
      junit: idemrig-reports/junit.xml
