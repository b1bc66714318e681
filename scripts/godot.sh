#!/bin/sh
# Unpacks Godot 4 and Godot 3.6 from Debian testing into FOLDER/bin, leaving the system as it is.
# Debian 12 has only Godot 3.2. A Godot 4 on the PATH is used instead, if there is one.
set -eu
[ ! -x "$1/bin/godot" ] || exit 0
for name in godot4 godot; do
  if "$name" --version 2>/dev/null | grep -q '^4\.'; then exit 0; fi
done
if [ ! -f /usr/share/keyrings/debian-archive-keyring.gpg ]; then
  echo "The tests need Godot 4.5 or later on the PATH, as godot or godot4." >&2
  exit 1
fi
folder=$(mkdir -p "$1" && cd "$1" && pwd)
apt=$(mktemp -d)
trap 'rm -rf "$apt"' EXIT
chmod 755 "$apt"

# shellcheck disable=SC2016
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -v security | head -n 1)
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
echo "deb [signed-by=$keyring] $mirror forky main" >"$apt/sources.list"
mkdir -p "$apt/lists/partial" "$apt/cache/archives/partial" "$apt/none"
: >"$apt/status"
get() {
  apt-get -qq -o Dir::Etc::sourcelist="$apt/sources.list" -o Dir::Etc::sourceparts="$apt/none" \
    -o Dir::State::lists="$apt/lists" -o Dir::Cache="$apt/cache" -o Dir::State::status="$apt/status" \
    -o Debug::NoLocking=true "$@"
}
get update
get install -y --download-only --no-install-recommends godot godot3-server
for package in "$apt"/cache/archives/*.deb; do dpkg-deb -x "$package" "$folder/root"; done

# Each program starts through the loader and the libraries that came with it.
loader=$(find "$folder/root/usr/lib" -mindepth 2 -maxdepth 2 -name 'ld-linux*.so.*' | head -n 1)
libraries=$(dirname "$loader")
mkdir -p "$folder/bin"
launcher() {
  printf '#!/bin/sh\nexec "%s" --library-path "%s:%s/pulseaudio" "%s" "$@"\n' \
    "$loader" "$libraries" "$libraries" "$folder/root/usr/bin/$1" >"$folder/bin/$2"
  chmod +x "$folder/bin/$2"
}
launcher godot3-server godot3.6
launcher godot godot
