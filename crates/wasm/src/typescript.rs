//! Writes the types of all requests and replies for the page.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};
use std::fs;

use ts_rs::{Config, TS, TypeVisitor};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/src/engine/messages.ts");

/// The calls and every type that they mention.
#[derive(Default)]
pub struct Declarations {
    calls: String,
    parts: String,
    types: BTreeMap<String, String>,
    seen: HashSet<TypeId>,
}

impl Declarations {
    pub fn call<In: TS + 'static, Out: TS + 'static>(&mut self, part: &str, name: &str) {
        let (request, reply) = (In::name(&config()), Out::name(&config()));
        self.calls += &format!("  {name}: {{ request: {request}, reply: {reply} }},\n");
        self.parts += &format!("  {name}: \"{part}\",\n");
        self.visit::<In>();
        self.visit::<Out>();
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        // Only the types that derive `TS` have a path.
        if T::output_path().is_some() {
            let name = T::ident(&config());
            let text = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&config()));
            assert!(!self.types.contains_key(&name), "two messages are named {name}");
            self.types.insert(name, text);
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

fn config() -> Config {
    Config::new().with_large_int("number")
}

#[test]
fn the_page_has_the_current_types() {
    let mut all = Declarations::default();
    crate::PARTS.iter().for_each(|part| (part.declare)(&mut all));
    let Declarations { calls, parts, types, .. } = all;
    let text = format!(
        "// Written by `cargo test -p oddsmith-wasm` from the types in crates/wasm. Do not edit.\n\n\
         export type Calls = {{\n{calls}}};\n\n\
         export const PART_OF = {{\n{parts}}} as const;\n\n{}",
        types.into_values().collect::<Vec<_>>().join("\n\n"),
    );
    let text: String = text.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    if fs::read_to_string(FILE).ok().as_ref() != Some(&text) {
        fs::write(FILE, text).unwrap();
        panic!("{FILE} was out of date. It has been written again: commit it.");
    }
}
