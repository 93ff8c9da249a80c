#!/bin/sh
# Usage: set-up.sh VENV [PACKAGE...]
# Installs those of the Debian packages that are missing, and the pinned Python packages into VENV.
set -eu
venv=$1
shift
requirements=$(dirname "$0")/requirements.txt

missing=
for package in gcc libc6-dev binutils libjansson-dev python3-venv "$@"; do
    dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
if [ -n "$missing" ]; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
fi

if ! cmp -s "$requirements" "$venv/requirements.txt"; then
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements"
    cp "$requirements" "$venv/requirements.txt"
fi
