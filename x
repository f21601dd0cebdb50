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

setup_z3() {
    [ ! -d ".z3/z3_solver-$Z3_VERSION.dist-info" ] || return 0
    python3 -m pip --version >/dev/null 2>&1 || install python3-pip
    python3 -m pip install --quiet --upgrade --target .z3 --no-deps "z3-solver==$Z3_VERSION"
}

setup() {
    setup_z3
    set --
    has opt-22 || set -- "$@" llvm-22
    has clang-22 || set -- "$@" clang-22
    [ $# = 0 ] || install "$@"
}

# Fuzzes each parser for $1 seconds. Further arguments go to `cargo fuzz run`.
fuzz_parsers() {
    seconds=$1
    shift
    has cargo-fuzz || cargo install cargo-fuzz --locked --debug
    for target in ir:reducer/tests/data rules:patterns/rules; do
        name=${target%:*}
        mkdir -p "fuzz/corpus/$name"
        # Safe code needs no sanitiser, and without one a stable compiler will do.
        cargo fuzz run "$@" --sanitizer none --codegen-units 16 "$name" "fuzz/corpus/$name" "${target#*:}" \
            -- -max_total_time="$seconds" -max_len=4096 -timeout=20 -verbosity=0 -print_final_stats=1
    done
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
    setup_z3
    exec dist/build
    ;;
fuzz)
    if [ "${1:-}" = --quick ]; then
        fuzz_parsers 5 --dev
    else
        fuzz_parsers "${1:-1200}"
        cargo run --profile hunt -p probe --example hunt -- --count 1000000
    fi
    ;;
*)
    cat >&2 <<'MANUAL'
usage: ./x setup          install what is missing: Z3 in .z3, and LLVM 22's tools
       ./x test [ARG...]  set up, then run `cargo test ARG...`
       ./x fuzz [SECONDS] fuzz each parser for so long (default 1200), then try random functions
       ./x fuzz --quick   fuzz each parser for 5 s, in a build that is not optimised
       ./x dist           make an archive of both programs, with Z3, in target/dist
MANUAL
    exit 2
    ;;
esac
