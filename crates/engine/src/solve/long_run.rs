//! Models that yield: each value's share of all that is yielded, in the long run.

use oddsmith_core::graph::{self, Explorer};
use oddsmith_core::{End, Mass, Weight};

use crate::ir::Op;
use crate::runtime::Fault;
use crate::vm::{Ending, Machine, Size, Solver, Trouble};

/// States of a model that may be infinite, beyond which it is taken to be.
const MOST_STATES: usize = 3_000_000;

/// The shares, as if each were the mass at an end of its own.
pub fn shares<W: Weight>(solver: &mut Solver<W>) -> Result<(Vec<Mass<W>>, Vec<Ending>), Trouble> {
    oddsmith_core::beyond_starter();
    let (meter, code) = (solver.meter, &solver.codes[0]);
    let (mut machine, mut explorer) = (Machine::new(solver, 0), Explorer::default());
    explorer.node(machine.start(&[]));
    let most = if code.size == Size::Finite { usize::MAX } else { MOST_STATES };
    let whole = explorer.explore(&mut machine, most, meter, |_, _| true)?;
    let instr = |node: u32| &code.unit.code[explorer.states[node as usize].site()];
    let refuse = |message: &str, help: &str, node: u32| {
        Trouble::at(Fault::new(message, Some(help)), instr(node).span)
    };
    if !whole {
        let message =
            "long-run shares need every state, and this model has too many or no end of them";
        return Err(refuse(
            message,
            "keep each number within bounds, as in `square = (square + d6) % 40`",
            explorer.states.len() as u32 - 1,
        ));
    }
    let shares = graph::long_run(&explorer.graph, |node| instr(node).op == Op::Yield, meter)?;
    let help = "every play must come to a `yield` again and again; a die that explodes needs a ceiling, as in `min(d6!, 30)`";
    let shares = shares.map_err(|node| {
        refuse("from here play can stop yielding, so there is no long run", help, node)
    })?;
    let (mut masses, mut endings) = (vec![Mass::None; End::FIRST.index()], Vec::new());
    for (node, share) in shares {
        let at = machine.load(&explorer.states[node as usize]);
        let values: Vec<_> = code.places[at].ins.iter().map(|&slot| machine.read(slot)).collect();
        endings.push(Ending::Values(
            values.into_iter().map(|value| machine.solver.heap.keep(value)).collect(),
        ));
        masses.push(Mass::Point(0, share));
    }
    Ok((masses, endings))
}
