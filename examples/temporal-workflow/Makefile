.PHONY: all temporal lint

all: temporal build/workflows.js

# The development server is large, so the two Temporal examples share one copy. The link is
# absolute so that it holds in the copies that `idemrig mutate` makes.
temporal:
	$(MAKE) -C ../temporal all
	mkdir -p build
	ln -sf "$(abspath ../temporal/.temporal/bin/temporal)" build/temporal

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

build/workflows.js: workflows.js bundle.js node_modules/.package-lock.json
	node bundle.js

lint: node_modules/.package-lock.json
	node_modules/.bin/eslint .
	node_modules/.bin/tsc --allowJs --checkJs --noEmit --strict --skipLibCheck \
	    --module node16 --target es2022 *.js
