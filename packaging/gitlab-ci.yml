# Copy into .gitlab-ci.yml, and set the variable IDEMRIG_GIT_URL to idemrig's repository.
idemrig:
  image: debian:trixie
  before_script:
    - apt-get update && apt-get install -y --no-install-recommends git ca-certificates
    - git clone --depth 1 "$IDEMRIG_GIT_URL" /tmp/idemrig
    - /tmp/idemrig/scripts/setup.sh build
    - make -C /tmp/idemrig -j"$(nproc)" install
    - useradd --create-home checker
    # Build your server here, and install the programs of its stores, such as postgresql.
  script:
    # Not as root: PostgreSQL would change its user, and Docker would then hide it from idemrig.
    - chown -R checker .
    - >-
      runuser -u checker -- idemrig check --baseline idemrig.baseline.yaml
      --logs idemrig-reports/logs --junit idemrig-reports/junit.xml
      --html idemrig-reports/report.html
  artifacts:
    when: always
    paths: [idemrig-reports]
    reports:
      junit: idemrig-reports/junit.xml
