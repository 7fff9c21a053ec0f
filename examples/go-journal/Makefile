export CGO_ENABLED = 0

.PHONY: all lint

all: build/server

build/server: go.mod $(wildcard *.go)
	go build -trimpath -buildvcs=false -o $@ .

lint:
	! gofmt -d . | grep .
	go vet .
