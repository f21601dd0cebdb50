#!/bin/sh
# Sets up and tests the project. Run it without arguments for its manual.
set -eu
cd "$(dirname "$0")"

Z3_VERSION=5.5.0.0

has() { command -v "$1" >/dev/null 2>&1; }

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install() {
    if ! has apt-get; then
        echo "x: install these with your system's package manager, then run this again: $*" >&2
        exit 2
    fi
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

setup() {
    set --
    has opt-22 || set -- "$@" llvm-22
    has clang-22 || set -- "$@" clang-22
    python3 -m pip --version >/dev/null 2>&1 || set -- "$@" python3-pip
    [ $# = 0 ] || install "$@"
    if [ ! -d ".z3/z3_solver-$Z3_VERSION.dist-info" ]; then
        python3 -m pip install --quiet --upgrade --target .z3 --no-deps "z3-solver==$Z3_VERSION"
    fi
}

command=${1:-}
[ $# = 0 ] || shift
case $command in
setup) setup ;;
test)
    setup
    exec cargo test "$@"
    ;;
dist)
    setup
    exec dist/build
    ;;
*)
    cat >&2 <<'MANUAL'
usage: ./x setup          install what is missing: Z3 in .z3, and LLVM 22's tools
       ./x test [ARG...]  set up, then run `cargo test ARG...`
       ./x dist           make an archive of both programs, with Z3, in target/dist
MANUAL
    exit 2
    ;;
esac
