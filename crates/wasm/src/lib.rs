//! The library as the web page calls it: a request in JSON, a reply in JSON.
//!
//! No request depends on an earlier one, so the page may end the worker at any time and start
//! another. The requests and replies are private to the page: `web/src/engine/protocol.ts` has
//! their types.

#[cfg(feature = "mines")]
mod mines;
#[cfg(feature = "models")]
mod models;

use std::ops::ControlFlow;

use oddsmith::{Control, Error};
use serde_json::Value as Json;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

/// Answers a request about models. A model's mistakes are a reply, as they have places.
#[cfg(feature = "models")]
#[wasm_bindgen]
pub fn ask_models(request: &str) -> Result<String, JsError> {
    thread_local!(static SOLVER: std::cell::RefCell<models::Solver> = Default::default());
    let request = serde_json::from_str(request)?;
    written(SOLVER.with_borrow_mut(|solver| solver.reply(request)))
}

/// Answers a request about Minesweeper.
#[cfg(feature = "mines")]
#[wasm_bindgen]
pub fn ask_mines(request: &str) -> Result<String, JsError> {
    written(mines::reply(serde_json::from_str(request)?))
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

fn written(reply: Result<Json, Error>) -> Result<String, JsError> {
    reply.map(|json| json.to_string()).map_err(|error| JsError::new(error.message()))
}

/// Reports progress to the page. It never stops the work: the page cancels by ending the worker.
fn control(megabytes: u32) -> Control {
    Control::new().max_memory(u64::from(megabytes) << 20).on_progress(|progress| {
        let total = progress.total.map(|total| total as f64);
        report_progress(progress.unit, progress.done as f64, total);
        ControlFlow::Continue(())
    })
}
