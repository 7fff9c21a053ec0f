VERSION = 1.7.0

.PHONY: all lint

all: .temporal/bin/temporal

.temporal/bin/temporal:
	@command -v micromamba >/dev/null || { \
	    echo 'This example installs Temporal with micromamba, which is not on PATH. To get it, see'; \
	    echo 'https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html'; \
	    exit 1; } >&2
	micromamba create --yes --quiet --prefix "$(CURDIR)/.temporal" \
	    --override-channels --channel conda-forge temporalio-cli=$(VERSION)

lint:
	shellcheck confirm.sh
	yamllint --strict --config-data '{extends: relaxed, rules: {line-length: {max: 100}}}' idemrig.yaml
