export VERSION ?= $(shell git describe --tags --always --dirty)
export COMMIT ?= $(shell git rev-parse HEAD)
export LINUX_PLATFORMS := linux/amd64,linux/arm64,linux/arm/v7,linux/ppc64le,linux/s390x
export MONITOR_PLATFORMS ?= linux/amd64,linux/arm64

# docker, podman or buildah.
BUILDER ?= docker
IMAGE ?= localhost/registrar:local
# The image's entry point: registrar, livenessprobe or monitor.
PROGRAM ?= registrar
GO_IMAGE ?= golang:1.26
IMAGE_FLAGS ?= --tag $(IMAGE)
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct)

BINARIES := $(addprefix dist/registrar-, \
	linux-amd64 linux-arm64 linux-arm linux-ppc64le linux-s390x windows-amd64.exe windows-arm64.exe)
PLUGIN_PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
PLUGINS := $(PLUGIN_PLATFORMS:%=dist/kubectl-registrar-%.tar.gz)
SBOM := go run github.com/CycloneDX/cyclonedx-gomod/cmd/cyclonedx-gomod@v1.10.0 bin -json -std -version $(VERSION)

.PHONY: help build plugin test lint e2e e2e-versions image one-image livenessprobe-image sample-image push-image
.PHONY: dist clean $(BINARIES) $(PLUGINS)

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "%-21s%s\n", $$1, $$2}' Makefile

build: ## Build bin/registrar
	scripts/build bin/registrar

plugin: ## Build bin/kubectl-registrar
	scripts/build bin/kubectl-registrar kubectl-registrar

test: ## Run the tests that need only Go
	go test ./...

lint: ## Vet and lint both modules
	go vet ./... && golangci-lint run
	cd test && go vet ./... && golangci-lint run

e2e: ## Run the tests on the newest Kubernetes; needs root and .ci/install
	cd test && go test -count=1 -p=2 -timeout=25m ./...

e2e-versions: ## Run the real-kubelet tests on each supported Kubernetes version, which it installs or builds; needs root
	.ci/kubernetes

image: one-image ## Build IMAGE and IMAGE-monitor for this machine's platform
	$(MAKE) one-image PROGRAM=monitor IMAGE=$(IMAGE)-monitor

one-image: ## Build only IMAGE, whose entry point is PROGRAM
	$(BUILDER) build --file Dockerfile.multiarch --build-arg PROGRAM=$(PROGRAM) \
		--build-arg GO_IMAGE=$(GO_IMAGE) --build-arg SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) \
		--build-arg VERSION=$(VERSION) --build-arg COMMIT=$(COMMIT) $(IMAGE_FLAGS) .

livenessprobe-image: ## Build IMAGE-livenessprobe, whose entry point is livenessprobe
	$(MAKE) one-image PROGRAM=livenessprobe IMAGE=$(IMAGE)-livenessprobe

sample-image: ## Build the image of the plugin in the example manifests
	CGO_ENABLED=0 GOOS=linux go build -trimpath -o bin/sample/ ./examples/sample-plugin
	printf 'FROM scratch\nCOPY sample-plugin /\nENTRYPOINT ["/sample-plugin"]\n' | \
		$(BUILDER) build --file - --tag localhost/sample-plugin:local bin/sample

push-image: ## Push IMAGE, IMAGE-livenessprobe and IMAGE-monitor for every platform
	scripts/push-image $(IMAGE)

dist: $(BINARIES) $(PLUGINS) ## Build the release files in dist/: binaries, plugin archives, SBOMs, checksums
	scripts/krew-manifest $(PLUGINS) >dist/registrar.yaml
	cd dist && sha256sum registrar* kubectl-registrar-* >SHA256SUMS

os = $(word 1,$(subst -, ,$*))
arch = $(basename $(word 2,$(subst -, ,$*)))

$(BINARIES): dist/registrar-%:
	GOOS=$(os) GOARCH=$(arch) scripts/build $@
	$(SBOM) -output $@.cdx.json $@

# The fixed owner, mode and time make the archive reproducible.
$(PLUGINS): program = kubectl-registrar$(if $(filter windows,$(os)),.exe)
$(PLUGINS): dist/kubectl-registrar-%.tar.gz:
	GOOS=$(os) GOARCH=$(arch) scripts/build bin/$*/$(program) kubectl-registrar
	mkdir -p dist
	tar --create --gzip --file $@ --owner=0 --group=0 --numeric-owner --mode=go=rX --mtime=@$(SOURCE_DATE_EPOCH) \
		LICENSE -C scripts kubectl_complete-registrar -C ../bin/$* $(program)
	$(SBOM) -output $(@:.tar.gz=.cdx.json) bin/$*/$(program)

clean: ## Remove what was built
	rm -rf bin dist
