# shellcheck shell=bash
# Sourced from the repository's root: puts a Rust that can build WebAssembly first on PATH.

conda_rust=$PWD/target/wasm-toolchain

has_wasm_target() {
  [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown 2>/dev/null)" ]
}

if [ -x "$conda_rust/bin/rustc" ] && ! has_wasm_target; then
  PATH=$conda_rust/bin:$PATH
fi
if ! has_wasm_target && ! rustup target add wasm32-unknown-unknown; then
  if ! command -v micromamba >/dev/null; then
    echo "The page needs Rust's wasm32-unknown-unknown target. Install rustup or micromamba." >&2
    exit 1
  fi
  micromamba create -y -q -p "$conda_rust" --override-channels -c conda-forge \
    rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
  PATH=$conda_rust/bin:$PATH
fi
