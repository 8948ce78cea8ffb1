//! The page answers its first questions with a small build of the engine, the starter, and fetches
//! the whole engine when a question needs more.

/// Marks the start of work that the starter leaves out. There it stops the engine, so that the
/// compiler drops all that follows, and the page asks again. In any other build it does nothing.
#[inline(always)]
pub fn beyond_starter() {
    if cfg!(feature = "starter") {
        panic!("this needs the whole engine");
    }
}
