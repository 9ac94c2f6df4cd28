export VERSION ?= $(shell git describe --tags --always --dirty)
export COMMIT ?= $(shell git rev-parse HEAD)
export LINUX_PLATFORMS := linux/amd64,linux/arm64,linux/arm/v7,linux/ppc64le,linux/s390x

# docker, podman or buildah.
BUILDER ?= docker
IMAGE ?= localhost/registrar:local
GO_IMAGE ?= golang:1.26
IMAGE_FLAGS ?= --tag $(IMAGE)
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct)

BINARIES := $(addprefix dist/registrar-, \
	linux-amd64 linux-arm64 linux-arm linux-ppc64le linux-s390x windows-amd64.exe windows-arm64.exe)

.PHONY: help build test lint e2e image sample-image push-image dist clean $(BINARIES)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "%-14s%s\n", $$1, $$2}' Makefile

build: ## Build bin/registrar
	scripts/build bin/registrar

test: ## Run the tests that need only Go
	go test ./...

lint: ## Vet and lint both modules
	go vet ./... && golangci-lint run
	cd test && go vet ./... && golangci-lint run

e2e: ## Run the tests on a real kubelet; needs root and the programs in .ci/install
	cd test && go test -count=1 -p=1 -timeout=20m ./...

image: ## Build the image for this machine's platform
	$(BUILDER) build --file Dockerfile.multiarch \
		--build-arg GO_IMAGE=$(GO_IMAGE) --build-arg SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) \
		--build-arg VERSION=$(VERSION) --build-arg COMMIT=$(COMMIT) $(IMAGE_FLAGS) .

sample-image: ## Build the image of the plugin in the example manifests
	CGO_ENABLED=0 GOOS=linux go build -trimpath -o bin/sample/ ./examples/sample-plugin
	printf 'FROM scratch\nCOPY sample-plugin /\nENTRYPOINT ["/sample-plugin"]\n' | \
		$(BUILDER) build --file - --tag localhost/sample-plugin:local bin/sample

push-image: ## Build the image for every platform and push it as IMAGE
	scripts/push-image $(IMAGE)

dist: $(BINARIES) ## Build every platform's binary in dist/, with SBOMs and checksums
	cd dist && sha256sum registrar-* >SHA256SUMS

$(BINARIES): platform = $(subst -, ,$(basename $*))
$(BINARIES): dist/registrar-%:
	GOOS=$(word 1,$(platform)) GOARCH=$(word 2,$(platform)) scripts/build $@
	go run github.com/CycloneDX/cyclonedx-gomod/cmd/cyclonedx-gomod@v1.10.0 \
		bin -json -std -version $(VERSION) -output $@.cdx.json $@

clean: ## Remove what was built
	rm -rf bin dist
