#!/usr/bin/env bash
# Compiles the engine to WebAssembly, and writes its modules with their bindings to web/generated.
set -euo pipefail
cd "$(dirname "$0")/.."
source web/toolchain.sh

target=${CARGO_TARGET_DIR:-target}
for part in models mines; do
  cargo build --locked -p oddsmith-wasm --no-default-features --features "$part" \
    --target wasm32-unknown-unknown --profile wasm \
    --config 'target.wasm32-unknown-unknown.rustflags=["-Ctarget-feature=+simd128"]'
  # The tool runs for seconds, so optimising it would only cost time.
  cargo run --locked -p oddsmith-bindgen --target-dir "$target/bindgen" \
    --config profile.dev.opt-level=0 --config profile.dev.debug=false -- \
    "$target/wasm32-unknown-unknown/wasm/oddsmith_wasm.wasm" web/generated "$part"
done
