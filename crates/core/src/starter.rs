//! The page answers its first questions with a small build of the engine, the starter, and fetches
//! the whole engine when a question needs more.

/// Marks the start of work that the starter leaves out. There it stops the engine, so that the
/// compiler drops all that follows, and the page asks again. In any other build it does nothing.
#[inline(always)]
pub fn beyond_starter() {
    #[cfg(all(target_family = "wasm", feature = "page"))]
    #[allow(unsafe_code, reason = "a feature would have every crate compiled a second time")]
    {
        unsafe extern "Rust" {
            /// Defined by `crates/wasm`, and folded in when the module is linked.
            safe static ODDSMITH_IS_STARTER: bool;
        }
        assert!(!ODDSMITH_IS_STARTER, "this needs the whole engine");
    }
}
