#!/usr/bin/env bash
# Compiles the engine to WebAssembly, and writes its modules with their bindings to web/generated.
#
# usage: build-engine.sh [--quick] [PART...]
#
# A part is a feature of crates/wasm; the default is all of them. `--quick` builds unoptimised modules in
# a fraction of the time, for development.
set -euo pipefail
cd "$(dirname "$0")/.."
source web/toolchain.sh

profile=wasm
flags='["-Ctarget-feature=+simd128"]'
settings=("target.wasm32-unknown-unknown.rustflags=$flags")
if [ "${1:-}" = --quick ]; then
  profile=wasm-quick
  settings+=(profile.wasm-quick.{inherits=\"wasm\",opt-level=0,lto=\"off\",codegen-units=256,incremental=true})
  shift
fi
parts=("$@")
if [ ${#parts[@]} = 0 ]; then
  read -ra parts < <(sed -n 's/^default = //p' crates/wasm/Cargo.toml | tr -d '[]",')
  parts+=(starter)
fi

target=${CARGO_TARGET_DIR:-target}
for part in "${parts[@]}"; do
  cargo build --locked -p oddsmith-wasm --no-default-features --features "$part" \
    --target wasm32-unknown-unknown --profile "$profile" "${settings[@]/#/--config=}"
  # The tool runs for seconds, so optimising it would only cost time.
  cargo run --locked -p oddsmith-bindgen --target-dir "$target/bindgen" \
    --config profile.dev.opt-level=0 --config profile.dev.debug=false -- \
    "$target/wasm32-unknown-unknown/$profile/oddsmith_wasm.wasm" web/generated "$part"
done
