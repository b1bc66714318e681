# The third-party JavaScript that the tests need. None of it is committed.

# Libraries that pages take from CDNs; the tests offer this folder as PLAYPROBE_PACKAGES.
LIBRARIES := iwer@2.5.0 @iwer/sem@2.4.0 three@0.188.0 @webxr-input-profiles/assets@1.0.20 \
	aframe@1.8.0 aframe@1.7.0 aframe@1.4.1 aframe@1.4.0 aframe@1.0.4 \
	aframe-extras@6.1.1 aframe-environment-component@1.5.0 aframe-blink-controls@0.4.3 \
	babylonjs@9.28.0 babylonjs-gui@9.28.0 phaser@4.3.0 pixi.js@8.23.0 playcanvas@2.24.3
# Packages with example pages, which are unpacked.
PAGES := aframe-event-set-component@5.1.0 aframe-state-component@7.1.1 \
	super-hands@3.0.6 @c-frame/aframe-physics-system@4.2.3

BUILD := build
ROOT := ../..
BIN := tests/npm/node_modules/.bin
SOURCES := src/playprobe/worlds/webxr/probe examples/webxr examples/ar examples/babylon examples/webgl src/playprobe/report/page/*.js

.PHONY: all bench lint format

all: $(BUILD)/packages/.done $(BUILD)/pages/.done $(BUILD)/r3f/index.html $(BUILD)/babylon/index.html

bench: all $(BUILD)/mesh-ui/index.html

lint: node_modules/.done
	cd $(ROOT) && $(BIN)/eslint --config tests/npm/eslint.config.js $(SOURCES)
	cd $(ROOT) && $(BIN)/prettier --print-width 100 --log-level warn --check $(SOURCES)

format: node_modules/.done
	cd $(ROOT) && $(BIN)/prettier --print-width 100 --log-level warn --write $(SOURCES)

node_modules/.done: package.json
	npm install --no-package-lock --no-audit --no-fund --loglevel=error
	touch $@

# The name that npm gives to a package's archive, less its ending.
stem = $(subst /,-,$(subst @,-,$(patsubst @%,%,$(1))))
MISSING = $(foreach each,$(LIBRARIES) $(PAGES),$(if $(wildcard $(BUILD)/packages/$(call stem,$(each)).tgz),,$(each)))

$(BUILD)/packages/.done: Makefile
	mkdir -p $(@D)
	$(if $(strip $(MISSING)),cd $(@D) && npm pack --ignore-scripts --loglevel=error $(strip $(MISSING)))
	touch $@

$(BUILD)/pages/.done: $(BUILD)/packages/.done
	set -e; for package in $(call stem,$(PAGES)); do \
		mkdir -p $(@D)/$${package%-*}; \
		tar -xzf $(BUILD)/packages/$$package.tgz -C $(@D)/$${package%-*} --strip-components=1; \
	done
	touch $@

$(BUILD)/r3f/index.html: node_modules/.done $(wildcard r3f/*)
	node_modules/.bin/vite build r3f --logLevel error

# An example of three-mesh-ui, with the three.js of its day.
$(BUILD)/mesh-ui/index.html: node_modules/.done
	set -e; for package in three-mesh-ui@6.5.4 three@0.144.0; do \
		folder=$(@D)-sources/$${package%@*}; mkdir -p $$folder; \
		archive=$$(npm pack --ignore-scripts --loglevel=silent --pack-destination $$folder $$package); \
		tar -xzf $$folder/$$archive -C $$folder --strip-components=1; \
	done
	node_modules/.bin/esbuild $(@D)-sources/three-mesh-ui/examples/interactive_button.js --bundle \
		--alias:three=./$(@D)-sources/three --loader:.png=dataurl --log-level=error --outfile=$(@D)/bundle.js
	echo '<!doctype html><head></head><body><script src="bundle.js"></script>' > $@

MUSEUM := node_modules/.done $(wildcard babylon/* $(ROOT)/examples/babylon/*.js)

# Vite takes a minute over Babylon.js, so the tests use its bundler alone. The benchmark uses Vite.
$(BUILD)/babylon/index.html: $(MUSEUM)
	node_modules/.bin/esbuild babylon/main.js --bundle --format=esm --minify --sourcemap \
		--log-level=error --outdir=$(@D)
	cp babylon/index.html $@

$(BUILD)/babylon-vite/index.html: $(MUSEUM)
	node_modules/.bin/vite build babylon --logLevel error
