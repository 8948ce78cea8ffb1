//! Choices in the user's words, and which of them play comes to first.

use foldhash::HashMap;
use oddsmith_core::graph::{Graph, To};
use oddsmith_core::{Figure, Mass, Player, Value, Weight};

use crate::ir::{Kind, Op, Reg, Register, Unit};
use crate::opt::Seen;
use crate::runtime::{Func, Key, Word};
use crate::solution::{Decision, Failure, Holder};
use crate::vm::{Machine, Trouble};

const MOST_OPENING_CHOICES: usize = 12;

pub fn decision<W: Weight>(
    machine: &mut Machine<W>,
    state: &Key,
    worths: Vec<Option<Figure>>,
    taken: usize,
    caps: &HashMap<usize, Seen>,
) -> Result<Decision, Trouble> {
    let state = machine.choice_of(state)?;
    let (at, code) = (machine.load(&state), machine.code);
    let (instr, place, heap) = (&code.unit.code[at], &code.places[at], &*machine.solver.heap);
    let value =
        |word, kind: &Kind| heap.value(word, kind).map_err(|fault| Trouble::at(fault, instr.span));
    let caps = if let Op::Choose { id, .. } = &instr.op { caps.get(id) } else { None };
    let mut variables = Vec::new();
    for held in &place.state {
        let (register, word) = (&code.unit.regs[held.reg as usize], machine.read(held.slot));
        let kind = match &register.kind {
            Kind::Nothing if heap.is_number(word) => &Kind::Number,
            kind => kind,
        };
        let is_options = place.ins.first() == Some(&held.slot) && register.name.is_empty();
        if *kind != Kind::Nothing && !is_options {
            let cap = caps.iter().flat_map(|caps| *caps).find(|cap| cap.0 == held.reg);
            // A value at its cap stands for all that lie beyond it.
            let value = match cap {
                Some(&(_, _, Some(high))) if word == high => Value::Label(format!("{high}+")),
                Some(&(_, Some(low), _)) if word == low => Value::Label(format!("{low} or less")),
                _ => value(word, kind)?,
            };
            variables.extend(holder(&code.unit, held.reg).map(|holder| (register, holder, value)));
        }
    }
    // What has no name comes last, in the order of the text.
    variables.sort_by_key(|variable| match variable.1 {
        Holder::Part(span) => Some(span.start),
        _ => None,
    });
    let kind = &code.unit.regs[instr.outs[0] as usize].kind;
    let options = heap
        .words(machine.read(place.ins[0]))
        .iter()
        .zip(worths)
        .map(|(&option, worth)| Ok((value(option, kind)?, worth)));
    Ok(Decision {
        span: instr.span,
        by_opponent: matches!(instr.op, Op::Choose { opponent: true, .. }),
        variables: rejoined(variables),
        options: options.collect::<Result<_, Trouble>>()?,
        taken,
    })
}

/// Shows a variable whole if all its parts are there.
fn rejoined(mut held: Vec<(&Register, Holder, Value)>) -> Vec<(Holder, Value)> {
    let mut at = 0;
    while at < held.len() {
        let whole = held[at].0.part_of.as_ref().and_then(|(whole, _, count)| {
            let is_part = |register: &Register, index: usize| {
                register
                    .part_of
                    .as_ref()
                    .is_some_and(|of| (&of.0.name, of.1) == (&whole.name, index))
            };
            let places: Vec<usize> = (0..*count)
                .map(|index| held.iter().position(|each| is_part(each.0, index)))
                .collect::<Option<_>>()?;
            Some((&**whole, places)).filter(|(_, places)| places.iter().all(|&place| place >= at))
        });
        let Some((whole, mut places)) = whole else {
            at += 1;
            continue;
        };
        let value =
            whole.kind.of_parts(places.iter().map(|&place| held[place].2.clone()).collect());
        places.sort_unstable();
        places.iter().rev().for_each(|&place| drop(held.remove(place)));
        held.insert(places[0], (whole, Holder::Variable(whole.name.clone()), value));
        at = 0;
    }
    held.into_iter().map(|(_, holder, value)| (holder, value)).collect()
}

/// None for a register that would tell the user nothing.
fn holder(unit: &Unit, reg: Reg) -> Option<Holder> {
    let register = &unit.regs[reg as usize];
    if register.hidden || !register.name.is_empty() {
        return (!register.hidden).then(|| Holder::Variable(register.name.clone()));
    }
    if let Some(span) = register.stands_for {
        return Some(Holder::Part(span));
    }
    let mut writers = unit.code.iter().filter(|instr| instr.outs.contains(&reg));
    let first = writers.next()?;
    let is_constant = first.op == Op::Apply(Func::Copy) && first.reads().next().is_none();
    if writers.clone().any(|instr| instr.reads().any(|read| read == reg)) {
        return Some(Holder::Unfinished(first.span));
    }
    (!is_constant || writers.next().is_some()).then_some(Holder::Part(first.span))
}

/// The first choices that play can come to.
pub struct Opening {
    nodes: Vec<u32>,
    /// What the tally has come to at each, if that is sure.
    tallies: Option<HashMap<u32, i64>>,
}

impl Opening {
    /// They are grouped by `first_value`, so that their order does not hang on which roll is made last.
    pub fn of<W: Weight>(graph: &Graph<W>, mut first_value: impl FnMut(u32) -> Word) -> Opening {
        let (mut nodes, mut tallies, mut sure) = (vec![0], HashMap::from_iter([(0, 0)]), true);
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            next += 1;
            if graph.player(node) != Player::Chance {
                continue;
            }
            for edge in graph.chance_edges(node) {
                let To::Node(to) = edge.to() else { continue };
                let via = &graph.vias[edge.via as usize];
                let tally = tallies[&node] + via.shift;
                let known = *tallies.entry(to).or_insert_with(|| {
                    nodes.push(to);
                    tally
                });
                sure &= known == tally
                    && matches!(via.factor.as_deref(), None | Some(Mass::Point(0, _)));
            }
        }
        nodes.retain(|&node| graph.player(node) != Player::Chance);
        let mut groups = HashMap::default();
        nodes.sort_by_cached_key(|&node| {
            let next = groups.len();
            *groups.entry(first_value(node)).or_insert(next)
        });
        Opening { nodes, tallies: sure.then_some(tallies) }
    }

    /// In their place, the choices that depend on most of the named variables, where those have the named values.
    pub fn at(
        situation: &[(String, String)],
        all: impl Iterator<Item = u32>,
        mut decision: impl FnMut(u32) -> Result<Decision, Trouble>,
    ) -> Result<Result<Opening, Failure>, Trouble> {
        let (mut nodes, mut most, mut names) = (Vec::new(), 1, std::collections::BTreeSet::new());
        for node in all {
            let decision = decision(node)?;
            let (named, fits) = super::situation::compare(&decision, situation);
            if named > most {
                (nodes, most) = (Vec::new(), named);
            }
            nodes.extend((fits && named == most).then_some(node));
            names.extend(decision.variables.into_iter().filter_map(|variable| {
                if let Holder::Variable(name) = variable.0 { Some(name) } else { None }
            }));
        }
        let help = format!(
            "choices depend on `{}`",
            names.iter().cloned().collect::<Vec<_>>().join("`, `")
        );
        Ok(match situation.iter().find(|given| !names.contains(&given.0)) {
            Some((name, _)) => {
                Err(super::refusal(format!("no choice depends on `{name}`"), None, &help))
            }
            None if nodes.is_empty() => {
                Err(super::refusal("no play comes to a choice with those values", None, &help))
            }
            None => Ok(Opening { nodes, tallies: None }),
        })
    }

    pub fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    pub fn counts_from_here(&self) -> bool {
        self.tallies.is_none() && !self.nodes.is_empty()
    }

    /// The first few, each with what is to be added to its worths.
    pub fn shown(&self) -> impl Iterator<Item = (u32, i64)> {
        let so_far = |node: &u32| self.tallies.as_ref().map_or(0, |tallies| tallies[node]);
        self.nodes.iter().take(MOST_OPENING_CHOICES).map(move |node| (*node, so_far(node)))
    }
}
