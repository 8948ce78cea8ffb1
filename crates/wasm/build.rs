//! Sizes the module's stack and memory.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        // The stack of a main thread, which the language's limits on nesting are made for.
        println!("cargo::rustc-link-arg=-zstack-size={}", 8 << 20);
        // Past this an allocation fails and the page says so, before the browser ends the tab.
        println!("cargo::rustc-link-arg=--max-memory={}", 2u64 << 30);
    }
    println!("cargo::rerun-if-changed=build.rs");
}
