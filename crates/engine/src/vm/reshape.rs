//! The instructions that only serve to keep states few.

use oddsmith_core::Weight;

use super::{Machine, Trouble};
use crate::ir::Op;
use crate::runtime::{Fault, Heap, Word, is_small};

impl<W: Weight> Machine<'_, '_, W> {
    #[inline(never)]
    pub(super) fn reshape(&mut self, at: usize) -> Result<(), Trouble> {
        let (instr, place) = (&self.code.unit.code[at], &self.code.places[at]);
        let mut values: smallvec::SmallVec<[Word; 8]> =
            place.ins.iter().map(|&slot| self.read(slot)).collect();
        let (heap, meter) = (&mut *self.solver.heap, self.solver.meter);
        let done = match &instr.op {
            Op::Coarsen(reading) => {
                heap.coarsen(values[0], reading, &values[1..]).map(|bag| values[0] = bag)
            }
            Op::Relabel(symmetry) => {
                oddsmith_core::beyond_starter();
                meter.spend(20 * symmetry.members.len() as u64)?;
                heap.relabel(&mut values, symmetry)
            }
            Op::Orbits(symmetry) => {
                oddsmith_core::beyond_starter();
                meter.spend(20 * symmetry.members.len() as u64)?;
                heap.orbits(&values, symmetry).map(|bag| values[0] = bag)
            }
            Op::Forget if is_small(values[0]) => Ok(()),
            Op::Forget => {
                values[0] = heap.forget(values[0], values[1], values[2]);
                Ok(())
            }
            _ => room_for_orders(heap, values[0], meter.control.max_memory)
                .map(|()| values[0] = heap.collect([], false)),
        };
        done.map_err(|fault| Trouble::at(fault, instr.span))?;
        place.outs.iter().zip(values).for_each(|(&slot, value)| self.frame[slot as usize] = value);
        Ok(())
    }
}

/// Refuses a shuffle whose different orders cannot all be held in this many bytes.
fn room_for_orders(heap: &Heap, bag: Word, memory: u64) -> Result<(), Fault> {
    // A state's slot, and a byte for each item.
    let most = memory as f64 / (100 + heap.size(bag)) as f64;
    let (mut orders, mut placed) = (1.0, 0);
    for (_, copies) in heap.entries(bag) {
        // Times C(placed + copies, copies), of which every factor is at least 2.
        for step in 1..=copies.min(placed) {
            orders *= (copies.max(placed) + step) as f64 / step as f64;
            if orders > most {
                return Err(Fault::limit(
                    format!(
                        "this shuffle is used whole, and has more orders than fit in the {} MB of memory allowed",
                        memory >> 20
                    ),
                    "read only the items that matter, with `pile[i]`, `pile.pop()` or `for card in pile`, or \
                     `draw` them from a bag").remedied_by(&[oddsmith_core::Remedy::Simulation]));
            }
        }
        placed += copies;
    }
    Ok(())
}
