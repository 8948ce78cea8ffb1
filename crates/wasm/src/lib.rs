//! The library as the web page calls it: a request in JSON, a reply in JSON.
//!
//! No request depends on an earlier one, so the page may end the worker at any time and start
//! another. The messages are private to the page, which gets their types from `typescript`.

#[macro_use]
mod calls;
#[cfg(feature = "mines")]
mod mines;
#[cfg(feature = "models")]
mod models;
#[cfg(feature = "pictures")]
mod pictures;
#[cfg(feature = "mines")]
mod replays;
#[cfg(test)]
mod typescript;
mod words;

use std::ops::ControlFlow;

use oddsmith::Control;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

use calls::Part;

/// What `oddsmith_core::beyond_starter` reads.
#[allow(unsafe_code, reason = "the name is this project's own, and is defined only here")]
#[unsafe(no_mangle)]
static ODDSMITH_IS_STARTER: bool = cfg!(feature = "starter");

/// Each part is a feature, and is built as a module of its own.
const PARTS: &[Part] = &[
    #[cfg(feature = "mines")]
    mines::PART,
    #[cfg(feature = "models")]
    models::PART,
    #[cfg(feature = "pictures")]
    pictures::PART,
    #[cfg(feature = "mines")]
    replays::PART,
];

/// Answers the call of this name. `bytes` is for what JSON holds badly, such as a picture.
#[wasm_bindgen]
pub fn ask(name: &str, request: &str, bytes: &[u8]) -> Result<String, JsError> {
    let reply = PARTS.iter().find_map(|part| (part.reply)(name, request, bytes));
    reply
        .unwrap_or_else(|| Err(format!("no call is named {name}")))
        .map_err(|why| JsError::new(&why))
}

/// What a fresh worker needs to carry on from this one, or `None` if that is too much to hand over.
/// A module's memory never shrinks, so the page replaces a worker that has grown large.
#[wasm_bindgen]
pub fn hand_over() -> Option<String> {
    #[cfg(feature = "models")]
    return models::hand_over();
    #[cfg(not(feature = "models"))]
    Some(String::new())
}

#[wasm_bindgen]
pub fn take_over(_handed_over: &str) {
    #[cfg(feature = "models")]
    models::take_over(_handed_over);
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| report_panic(&panic.to_string())));
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = engineHost, js_name = progress)]
    fn report_progress(unit: &str, done: f64, total: Option<f64>);

    #[wasm_bindgen(js_namespace = engineHost, js_name = panic)]
    fn report_panic(message: &str);
}

/// Reports progress to the page. It never stops the work: the page cancels by ending the worker.
fn control(megabytes: u32) -> Control {
    Control::new().max_memory(u64::from(megabytes) << 20).on_progress(|progress| {
        if cfg!(target_arch = "wasm32") {
            let total = progress.total.map(|total| total as f64);
            report_progress(progress.unit, progress.done as f64, total);
        }
        ControlFlow::Continue(())
    })
}
