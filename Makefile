VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
DNS_PORT ?= 15353

.PHONY: bench build run test unit e2e lint docs

## build: compile bin/hostmaster
build:
	CGO_ENABLED=0 go build -ldflags '-X main.version=$(VERSION)' -o bin/hostmaster .

## run: publish the example objects on the built-in DNS server
run: build
	@echo
	@echo "Ask from another terminal:  dig @127.0.0.1 -p $(DNS_PORT) +short shop.example.com"
	@echo "Edit a file in examples/ and ask again. Ctrl-C stops."
	@echo
	@bin/hostmaster --manifests=examples --source=ingress --source=service --source=gateway-httproute \
		--txt-owner-id=example --metrics-address=0 \
		--provider=inmemory --inmemory-zone=example.com --serve-dns=127.0.0.1:$(DNS_PORT)

## test: all tests; they find or install the servers that they need
test: unit e2e

unit:
	go test -race -timeout=30m $$(go list ./... | grep -v '/hostmaster/test/')

e2e:
	go test -count=1 -timeout=45m ./test/...

## bench: measure against real servers; PEER is an ExternalDNS binary, BENCH the flags and suites
bench: build
	go run ./test/bench -peer='$(PEER)' $(BENCH)

## lint: go vet and golangci-lint, whose cache holds paths and so is kept for each checkout
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint:
	go vet ./...
	linter=$$(go run ./test/lab/find golangci-lint) && "$$linter" run --allow-serial-runners ./...

## docs: regenerate docs/operate/flags.md and the golden files of pkg/cli
docs:
	go test ./pkg/cli -run 'TestFlagReference|TestGolden' -update

include deploy/release.mk
