//! Choices in the user's words, and which of them play comes to first.

use foldhash::HashMap;
use oddsmith_core::graph::{Graph, To};
use oddsmith_core::{Figure, Mass, Player, Value, Weight};

use crate::ir::Kind;
use crate::ir::{Op, Reg, Unit};
use crate::opt::Seen;
use crate::runtime::{Func, Key};
use crate::solution::{Decision, Holder};
use crate::vm::{Machine, Trouble};

const MOST_OPENING_CHOICES: usize = 12;

pub fn decision<W: Weight>(
    machine: &mut Machine<W>,
    state: &Key,
    worths: Vec<Option<Figure>>,
    taken: usize,
    caps: &HashMap<usize, Seen>,
) -> Result<Decision, Trouble> {
    let (at, code) = (machine.load(state), machine.code);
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
        let is_options = held.slot == place.ins[0] && register.name.is_empty();
        if *kind != Kind::Nothing && !is_options {
            let holder = holder(&code.unit, held.reg);
            let cap = caps.iter().flat_map(|caps| *caps).find(|cap| cap.0 == held.reg);
            // A value at its cap stands for all that lie beyond it.
            let value = match cap {
                Some(&(_, _, Some(high))) if word == high => Value::Label(format!("{high}+")),
                Some(&(_, Some(low), _)) if word == low => Value::Label(format!("{low} or less")),
                _ => value(word, kind)?,
            };
            variables.extend(holder.zip(Some(value)));
        }
    }
    let kind = &code.unit.regs[instr.outs[0] as usize].kind;
    let options = heap
        .words(machine.read(place.ins[0]))
        .iter()
        .zip(worths)
        .map(|(&option, worth)| Ok((value(option, kind)?, worth)));
    Ok(Decision {
        span: instr.span,
        by_opponent: matches!(instr.op, Op::Choose { opponent: true, .. }),
        variables,
        options: options.collect::<Result<_, Trouble>>()?,
        taken,
    })
}

/// None for a register that would tell the user nothing.
fn holder(unit: &Unit, reg: Reg) -> Option<Holder> {
    let register = &unit.regs[reg as usize];
    if register.hidden || !register.name.is_empty() {
        return (!register.hidden).then(|| Holder::Variable(register.name.clone()));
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
    pub fn of<W: Weight>(graph: &Graph<W>) -> Opening {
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
        Opening { nodes, tallies: sure.then_some(tallies) }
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
