#!/bin/sh
# Unpacks Debian's source of Fathom into the folder given, from wherever apt gets the library.
# It needs no root: apt checks the signatures as usual, but works on lists of its own.
set -eu

target=$1
origin=$(apt-cache madison libfathom-dev 2>/dev/null |
    awk '$NF == "Packages" { split($6, suite, "/"); print $5, suite[1], suite[2]; exit }')
if [ -z "$origin" ]; then
    echo "apt does not know libfathom-dev: run 'apt-get update', or give make" \
        "FATHOM_SOURCE=DIR, a checkout of Fathom" >&2
    exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache" "$work/parts"
echo "deb-src $origin" >"$work/sources.list"

private_apt() (
    cd "$work"
    apt-get -qq -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts="$work/parts" \
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" \
        -o APT::Sandbox::User="$(id -un)" "$@"
)
private_apt update
private_apt source --download-only fathom

mkdir -p "$target"
tar -xf "$work"/fathom_*.orig.tar.* -C "$target" --strip-components=1 --no-same-owner
