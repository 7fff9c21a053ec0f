.PHONY: all lint

all: node_modules/.package-lock.json

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	touch $@

lint: all
	node_modules/.bin/eslint .
	node_modules/.bin/tsc --allowJs --checkJs --noEmit --strict --skipLibCheck \
	    --module node16 --target es2022 *.js
