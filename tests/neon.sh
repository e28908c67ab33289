#!/usr/bin/env bash
# Checks under emulation that the Arm build, with its NEON code, searches the same trees as this
# machine's. Usage: tests/neon.sh NATIVE_PROGRAM ARM_PROGRAM
set -euo pipefail

readonly DEPTH=5

searches() { "$@" bench --depth $DEPTH | sed 's/ [0-9]* nps$//'; }

selftest=$(qemu-aarch64 "$2" selftest --backend cpu --depth $DEPTH)
echo "$selftest"
grep -q '^NEON' <<<"$selftest"

native=$(searches "$1")
emulated=$(searches qemu-aarch64 "$2")
diff <(echo "$native") <(echo "$emulated")
echo "Both builds search $(tail -n 1 <<<"$native")."
