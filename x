#!/bin/sh
# Sets up and tests the project. Run it without arguments for its manual.
set -eu
cd "$(dirname "$0")"

Z3_VERSION=$(cat verify/z3-version)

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
    has FileCheck-22 || set -- "$@" llvm-22-tools
    has clang-22 || set -- "$@" clang-22
    has ld.lld-22 || set -- "$@" lld-22
    has nvim || set -- "$@" neovim
    has make || set -- "$@" make
    has cmake || set -- "$@" cmake
    [ -f /usr/lib/llvm-22/include/llvm/Plugins/PassPlugin.h ] || set -- "$@" llvm-22-dev
    has llvm-bolt-22 || ! has apt-get || [ "$(uname -m)" != x86_64 ] || set -- "$@" bolt-22
    [ $# = 0 ] || install "$@"
}

# Each rule is a seed of its own, since small inputs run faster.
seed_fuzzers() {
    mkdir -p fuzz/corpus/ir/reducer fuzz/corpus/rules
    cp fuzz/seeds/*.ll fuzz/corpus/ir
    cp llvm/reducer/tests/data/*.ll fuzz/corpus/ir/reducer
    cat "$@" rules-dsl/tests/data/*.opt | (cd fuzz/corpus/rules && split_rules)
}

split_rules() { awk '/^Name:/ { close(file); file = "seed" NR } file { print > file }'; }

FUZZ_OPTIONS="-timeout=20 -verbosity=0 -print_funcs=0 -print_final_stats=1"

fuzz_long() {
    has cargo-fuzz || cargo install cargo-fuzz --locked --debug
    seed_fuzzers patterns/rules/*.opt
    for target in ir:4096 rules:768; do
        # Safe code needs no sanitiser, and without one a stable compiler will do.
        cargo fuzz run --sanitizer none --codegen-units 16 "${target%:*}" \
            -- -max_total_time="$1" -max_len="${target#*:}" $FUZZ_OPTIONS
    done
}

# Plain cargo builds the same targets, which saves installing cargo-fuzz. Naming the platform keeps
# the coverage flags from build scripts.
fuzz_quick() {
    seed_fuzzers
    coverage="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3"
    coverage="$coverage -Cllvm-args=-sanitizer-coverage-inline-8bit-counters"
    for target in ir rules; do
        RUSTFLAGS=$coverage cargo run --locked --manifest-path fuzz/Cargo.toml --target-dir target \
            --target host-tuple --bin $target \
            -- fuzz/corpus/$target -artifact_prefix=target/ -seed=1 -max_total_time=5 -max_len=4096 $FUZZ_OPTIONS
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
build)
    setup >&2
    exec dist/programs "$@"
    ;;
plugin)
    setup >&2
    # The prover goes beside the library, where `--rules` finds it.
    exec llvm/plugin/build "$@" -p verify
    ;;
dist)
    setup >&2
    has npm || install npm >&2
    exec dist/build "$@"
    ;;
fuzz)
    if [ "${1:-}" = --quick ]; then
        fuzz_quick
    else
        fuzz_long "${1:-1200}"
        cargo run --profile hunt -p hunt --example hunt -- --count 1000000
    fi
    ;;
*)
    cat >&2 <<'MANUAL'
usage: ./x setup          install what is missing: Z3 in .z3, and LLVM 22's tools and headers
       ./x test [ARG...]  set up, then run `cargo test ARG...`
       ./x fuzz [SECONDS] fuzz each parser for so long (default 1200), then try random functions
       ./x fuzz --quick   fuzz each parser for 5 s, in a build that is not optimised
       ./x build          build both programs, as fast as they come, and print their folder
       ./x plugin         build the pass plug-in for LLVM 22, and print its path
       ./x dist           make an archive of both programs and the plug-in, with Z3, in target/dist
       With --debug, those three make a quick build that is not optimised.
MANUAL
    exit 2
    ;;
esac
