export CGO_ENABLED = 0

.PHONY: all lint

all: build/server build/previous

build/server: go.mod $(wildcard *.go)
	go build -trimpath -buildvcs=false -o $@ .

# It stands in for the release that is in production.
build/previous: build/server
	cp $< $@

lint:
	! gofmt -d . | grep .
	go vet .
