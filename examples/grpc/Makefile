GRPCURL_VERSION = 1.9.3

.PHONY: all lint

all: node_modules/.package-lock.json .grpcurl/bin/grpcurl

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

.grpcurl/bin/grpcurl:
	@command -v micromamba >/dev/null || { \
	    echo 'This example installs grpcurl with micromamba, which is not on PATH. To get it, see'; \
	    echo 'https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html'; \
	    exit 1; } >&2
	micromamba create --yes --quiet --prefix "$(CURDIR)/.grpcurl" \
	    --override-channels --channel conda-forge grpcurl=$(GRPCURL_VERSION)

lint: node_modules/.package-lock.json
	node_modules/.bin/eslint .
	node_modules/.bin/tsc --allowJs --checkJs --noEmit --strict --skipLibCheck \
	    --module node16 --target es2022 *.js
