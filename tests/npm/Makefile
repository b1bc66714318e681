# The third-party JavaScript that the tests need. None of it is committed.

# Libraries that pages take from CDNs; the tests offer this folder as PLAYPROBE_PACKAGES.
LIBRARIES := iwer@2.5.0 three@0.188.0 aframe@1.8.0 aframe@1.4.1 @webxr-input-profiles/assets@1.0.20
# Packages with example pages, which are unpacked.
PAGES := aframe-event-set-component@5.1.0 aframe-state-component@7.1.1

BUILD := build
ROOT := ../..
BIN := tests/npm/node_modules/.bin
SOURCES := src/playprobe/worlds/webxr/probe examples/webxr src/playprobe/report/page/*.js

.PHONY: all lint format

all: $(BUILD)/packages/.done $(BUILD)/pages/.done $(BUILD)/r3f/index.html

lint: node_modules/.done
	cd $(ROOT) && $(BIN)/eslint --config tests/npm/eslint.config.js $(SOURCES)
	cd $(ROOT) && $(BIN)/prettier --print-width 100 --log-level warn --check $(SOURCES)

format: node_modules/.done
	cd $(ROOT) && $(BIN)/prettier --print-width 100 --log-level warn --write $(SOURCES)

node_modules/.done: package.json
	npm install --no-package-lock --no-audit --no-fund --loglevel=error
	touch $@

$(BUILD)/packages/.done: Makefile
	mkdir -p $(@D)
	cd $(@D) && npm pack --ignore-scripts --loglevel=error $(LIBRARIES) $(PAGES)
	touch $@

$(BUILD)/pages/.done: $(BUILD)/packages/.done
	set -e; for package in $(subst @,-,$(PAGES)); do \
		mkdir -p $(@D)/$${package%-*}; \
		tar -xzf $(BUILD)/packages/$$package.tgz -C $(@D)/$${package%-*} --strip-components=1; \
	done
	touch $@

$(BUILD)/r3f/index.html: node_modules/.done $(wildcard r3f/*)
	node_modules/.bin/vite build r3f --logLevel error
