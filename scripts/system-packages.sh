#!/bin/sh
# Installs the programs that the tests drive, where they are missing.
set -eu
PATH="$PATH:/usr/sbin"

has() { command -v "$1" >/dev/null; }
missing=""
has chromium || has chromium-browser || has google-chrome || missing="$missing chromium"
has cc || missing="$missing gcc libc6-dev"
has mosquitto || missing="$missing mosquitto"
has openssl || missing="$missing openssl"
has godot3-server || missing="$missing godot3-server"
has mcs || missing="$missing mono-mcs"
has npm || missing="$missing npm"
[ -n "$missing" ] || exit 0

if ! has apt-get; then
  echo "The tests need these programs; install them and run again:$missing" >&2
  exit 1
fi
sudo=sudo
[ "$(id -u)" != 0 ] || sudo=""
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $missing
# Debian's browser without windows makes the tests quicker. Other systems lack the package.
if ! has chromium-headless-shell && apt-cache show chromium-headless-shell >/dev/null 2>&1; then
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium-headless-shell
fi
