//! The rules about what code may do, also through the functions that it calls.

use crate::diagnostic::{Diagnostic, Diagnostics, excerpt};
use crate::syntax::ast::Name;
use crate::tree::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Chance,
    Observation,
    Choice,
}

const EFFECTS: [Effect; 3] = [Effect::Chance, Effect::Observation, Effect::Choice];

impl Effect {
    fn verb(self) -> &'static str {
        match self {
            Effect::Chance => "depend on chance",
            Effect::Observation => "observe",
            Effect::Choice => "choose",
        }
    }
}

#[derive(Clone, Copy)]
pub enum Event {
    Has(Effect, Span),
    /// A call of a function, or a use of a global.
    Uses(usize, Span),
}

#[derive(Clone, Copy)]
pub enum Rule {
    /// No effect at all; says what the part is, and what to do instead.
    Constant(&'static str, &'static str),
    /// Chance and nothing else; says what the part is.
    Die(&'static str),
}

/// Which functions and globals use which.
#[derive(Default)]
pub struct Graph<'s> {
    units: Vec<Unit<'s>>,
    demands: Vec<(Rule, Vec<Event>)>,
}

struct Unit<'s> {
    name: Name<'s>,
    is_global: bool,
    events: Vec<Event>,
}

/// What each unit can reach.
pub struct Reach {
    /// For each effect, a place where it happens.
    effects: Vec<[Option<Span>; 3]>,
    recursive: Vec<bool>,
}

/// An effect, seen from a piece of code.
#[derive(Clone, Copy)]
pub struct Witness {
    /// The effect itself, or the call that leads to it.
    pub here: Span,
    pub source: Span,
}

impl Witness {
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::error(message, self.here);
        if self.here == self.source {
            error
        } else {
            error.with_note(self.source, "it does so here")
        }
    }
}

impl<'s> Graph<'s> {
    pub fn add(&mut self, name: Name<'s>, is_global: bool) -> usize {
        self.units.push(Unit { name, is_global, events: Vec::new() });
        self.units.len() - 1
    }

    pub fn len(&self) -> usize {
        self.units.len()
    }

    pub fn set_events(&mut self, unit: usize, events: &[Event]) {
        self.units[unit].events = distinct(events);
    }

    pub fn add_event(&mut self, unit: usize, event: Event) {
        self.units[unit].events.push(event);
    }

    pub fn demand(&mut self, rule: Rule, events: &[Event]) {
        self.demands.push((rule, distinct(events)));
    }

    /// Follows every call, and reports the rules that are broken.
    pub fn reach(&self, diagnostics: &mut Diagnostics) -> Reach {
        let (effects, recursive) = (0..self.units.len()).map(|unit| self.explore(unit)).unzip();
        let reach = Reach { effects, recursive };
        for (index, unit) in self.units.iter().enumerate() {
            if reach.is_recursive(index) {
                reach.judge_recursion(unit).into_iter().for_each(|error| diagnostics.push(error));
            }
        }
        for (rule, events) in &self.demands {
            reach.judge(*rule, events).into_iter().for_each(|error| diagnostics.push(error));
        }
        reach
    }

    fn explore(&self, start: usize) -> ([Option<Span>; 3], bool) {
        let mut effects = [None; 3];
        let mut seen = vec![false; self.units.len()];
        let mut pending = vec![start];
        while let Some(unit) = pending.pop() {
            // A global's effects are its own mistake, not its readers'.
            let counts = unit == start || !self.units[unit].is_global;
            for event in &self.units[unit].events {
                match *event {
                    Event::Has(effect, span) if counts && !self.units[start].is_global => {
                        effects[effect as usize].get_or_insert(span);
                    }
                    Event::Uses(next, _) if !std::mem::replace(&mut seen[next], true) => {
                        pending.push(next);
                    }
                    _ => {}
                }
            }
        }
        (effects, seen[start])
    }
}

impl Reach {
    pub fn is_recursive(&self, unit: usize) -> bool {
        self.recursive[unit]
    }

    pub fn first(&self, events: &[Event], wanted: Effect) -> Option<Witness> {
        events.iter().find_map(|event| match *event {
            Event::Has(effect, here) => {
                (effect == wanted).then_some(Witness { here, source: here })
            }
            Event::Uses(unit, here) => {
                self.effects[unit][wanted as usize].map(|source| Witness { here, source })
            }
        })
    }

    fn any_of(&self, events: &[Event], effects: &[Effect]) -> Option<(&'static str, Witness)> {
        effects.iter().find_map(|effect| Some((effect.verb(), self.first(events, *effect)?)))
    }

    fn judge_recursion(&self, unit: &Unit) -> Option<Diagnostic> {
        let name = excerpt(unit.name.text);
        if unit.is_global {
            let error = Diagnostic::error(format!("`{name}` depends on itself"), unit.name.span);
            return Some(error.with_help("a param or const is worked out once, before the play"));
        }
        let (verb, witness) = self.any_of(&unit.events, &EFFECTS[1..])?;
        let error =
            Diagnostic::error(format!("a recursive function cannot {verb}"), witness.source);
        let error = error.with_note(unit.name.span, format!("`{name}` can reach a call of itself"));
        Some(error.with_help("write the repetition as a `loop` or `while`"))
    }

    fn judge(&self, rule: Rule, events: &[Event]) -> Option<Diagnostic> {
        let steering = self.any_of(events, &EFFECTS[1..]);
        match (rule, steering) {
            (Rule::Constant(what, help), _) => {
                let (verb, witness) = self.any_of(events, &EFFECTS)?;
                Some(witness.error(format!("{what} cannot {verb}")).with_help(help))
            }
            (Rule::Die(what), Some((verb, witness))) => Some(
                witness
                    .error(format!("{what} cannot {verb}"))
                    .with_help("for one after another write `bag([… for i in 1..n])`"),
            ),
            (Rule::Die(_), None) => None,
        }
    }
}

/// The first event of each sort.
fn distinct(events: &[Event]) -> Vec<Event> {
    let mut seen = hashbrown::HashSet::new();
    let is_new = |event: &Event| match *event {
        Event::Has(effect, _) => seen.insert(effect as usize),
        Event::Uses(unit, _) => seen.insert(EFFECTS.len() + unit),
    };
    events.iter().copied().filter(is_new).collect()
}
