//! Solving a game turn by turn, with one graph for each stage that turns have in common.
//!
//! Inside a stage, the registers that it has no use for hold 0, so that its states are the same
//! whatever the turn began with.

use std::rc::Rc;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use oddsmith_core::graph::{self, Explorer, Plans, To, Turns, components};
use oddsmith_core::{
    Detail, End, Float, Game, Meter, Moves, Odds, Player, Stage, Target, Via, Weight,
};

use super::large::{Found, opening};
use super::{Search, Solved};
use crate::ir::{Op, Reg};
use crate::opt::{Pass, Seen, Staging};
use crate::runtime::{Heap, Key, Packer, Word};
use crate::vm::{self, Machine, Settings, Slot, Solver, Strategy, Trouble};

const MOST_STATES_IN_A_STAGE: usize = 500_000;
/// The stored states at which the search first asks whether stages pay, and how many times over
/// their arcs must be used by then.
const FIRST_REVIEW: usize = 4_000;
const SHARING: u64 = 3;
/// Bounds wider than this share of the value are left to the general solver to improve.
const WIDEST: f64 = 1e-9;

/// The ways into a stage, or out of it.
type Doors = Rc<[Target<Key>]>;

/// The game whose steps are whole turns.
struct ByTurns<'m, 's, 'a> {
    machine: &'m mut Machine<'s, 'a, Float>,
    staging: &'m Staging,
    plans: Plans,
    doors: IndexSet<Doors, FixedState>,
    /// By stage, entries and the values that it uses: its graph and its exits.
    built: HashMap<(usize, usize, Key), (u32, usize)>,
    arcs_built: u64,
    bytes: u64,
    packer: Packer,
    last_moves: Moves<Key, Float>,
}

impl Search<'_> {
    pub(super) fn by_turns(
        &self,
        heap: &mut Heap,
        seen: &HashMap<usize, Seen>,
        meter: &Meter,
    ) -> Result<Option<Solved>, Trouble> {
        let cut =
            self.passes.has(Pass::Stages).then(|| Staging::cut(&self.codes[0].unit, self.passes));
        let Some((main, staging)) = cut.flatten() else {
            return Ok(None);
        };
        let units = [main].into_iter().chain(self.codes[1..].iter().map(|code| code.unit.clone()));
        let (codes, no_strategy) = (vm::assemble(units.collect(), heap), Strategy::default());
        let settings = Settings { detail: Detail::Outcomes, ..self.settings() };
        let mut solver = Solver::<Float>::new(&codes, heap, meter, settings, &no_strategy);
        match self.solve_turns(&mut Machine::new(&mut solver, 0), &staging, seen) {
            Err(Trouble::NoStages | Trouble::NoListing) => Ok(None),
            solved => solved,
        }
    }

    fn solve_turns(
        &self,
        machine: &mut Machine<Float>,
        staging: &Staging,
        seen: &HashMap<usize, Seen>,
    ) -> Result<Option<Solved>, Trouble> {
        let (meter, mut beginning, mut explorer) =
            (machine.solver.meter, Explorer::default(), Explorer::default());
        beginning.node(machine.start(&[]));
        let first = opening(machine, &mut beginning)?.ok_or(Trouble::NoStages)?;
        explorer.node(beginning.states[0].clone());
        let shown: Vec<u32> = first
            .shown()
            .map(|(node, _)| explorer.node(beginning.states[node as usize].clone()))
            .collect();
        let (plans, doors, built, packer, last_moves) = Default::default();
        let mut game = ByTurns {
            machine,
            staging,
            plans,
            doors,
            built,
            arcs_built: 0,
            bytes: 0,
            packer,
            last_moves,
        };
        let mut review = FIRST_REVIEW;
        while !explorer.explore(&mut game, review, meter, |_, _| true)? {
            let graph = &explorer.graph;
            let pays =
                game.plans.arcs_used >= SHARING * (game.arcs_built + graph.edge_count() as u64);
            if !pays
                || review > self.most_states()
                || !components(graph.node_count(), |node| graph.successors(node)).is_acyclic(graph)
            {
                return Ok(None);
            }
            review *= 8;
        }
        let (graph, states) = explorer.into_parts();
        let plans = std::mem::take(&mut game.plans);
        drop((game, states));
        if (0..End::FIRST.0).any(|end| graph.has_edge_to(End(end))) {
            return Ok(None);
        }
        let Some(turns) = Turns::solve(&graph, plans, &self.worths(machine), meter)? else {
            return Ok(None);
        };
        let value = turns.value(0);
        if value.error().to_f64() > WIDEST * value.approx().to_f64().abs() {
            return Ok(None);
        }
        let (ends, is_tied) = turns.ends(self.detail(), meter)?;
        let found = Found {
            value,
            first: self.output_of(ends, machine)?,
            options: shown.into_iter().map(|node| turns.options(node)).collect(),
        };
        let solved =
            self.answer(found, (&first, &beginning.states), machine, seen, Pass::Stages)?;
        let warnings = self.warnings(false, is_tied.then_some(self.goal.1));
        Ok(solved.map(|solved| Solved { warnings, ..solved }))
    }
}

impl ByTurns<'_, '_, '_> {
    /// The same state with other values in some slots.
    fn with(&mut self, door: &Target<Key>, values: &[(Slot, Word)]) -> Target<Key> {
        match door {
            Target::State(state) if !values.is_empty() => {
                let at = self.machine.load_with(state, values);
                Target::State(self.machine.state_at(at))
            }
            _ => door.clone(),
        }
    }

    /// The graph of a stage, and its exits. The slots in `unchanged` are 0 again there.
    fn build(
        &mut self,
        stage: usize,
        entries: usize,
        used: &[(Slot, Word)],
        unchanged: &[(Slot, Word)],
    ) -> Result<(u32, usize), Trouble> {
        let (mut explorer, staging, meter) =
            (Explorer::default(), self.staging, self.machine.solver.meter);
        let entries = self.doors[entries].clone();
        let mut enter = |door: &Target<Key>| match self.with(door, used) {
            Target::State(state) => To::Node(explorer.node(state)),
            Target::End(end) => To::End(end),
        };
        let entries: Vec<To> = entries.iter().map(&mut enter).collect();
        let inside = |_: &Machine<Float>, state: &Key| staging.at(state.site()) == Some(stage);
        let whole = explorer.explore(&mut *self.machine, MOST_STATES_IN_A_STAGE, meter, inside)?;
        let (built, exits) = graph::Stage::of(&explorer.graph, &entries)
            .filter(|_| whole)
            .ok_or(Trouble::NoStages)?;
        let leave = |to: To| match to {
            To::Node(node) => {
                self.with(&Target::State(explorer.states[node as usize].clone()), unchanged)
            }
            To::End(end) => Target::End(end),
        };
        let exits: Doors = exits.into_iter().map(leave).collect();
        self.bytes += (built.bytes() + size_of_val(&*exits)) as u64;
        meter.control.allow(self.bytes)?;
        self.arcs_built += built.arc_count() as u64;
        self.plans.stages.push(built);
        Ok((self.plans.stages.len() as u32 - 1, self.doors.insert_full(exits).0))
    }

    /// Where an exit of the last stage leads. Play goes on from it, if nothing is left to chance.
    fn leave(
        &mut self,
        state: &Key,
        left: &[(Slot, Word)],
        out: &mut Moves<Key, Float>,
    ) -> Result<(), Trouble> {
        if matches!(self.machine.code.unit.code[state.site()].op, Op::Merge { .. }) {
            let at = self.machine.load_with(state, left);
            self.last_moves.clear();
            self.machine.step_from(at, &mut self.last_moves)?;
            if let (Player::Chance, [only]) = (self.last_moves.player, &self.last_moves.list[..])
                && only.via.factor.is_none()
            {
                out.list.append(&mut self.last_moves.list);
                return Ok(());
            }
        }
        let at = self.machine.load_with(state, left);
        out.push(Target::State(self.machine.state_at(at)), Via::of(Odds::ONE));
        Ok(())
    }
}

impl Game<Float> for ByTurns<'_, '_, '_> {
    type State = Key;
    type Error = Trouble;

    fn step(&mut self, state: &Key, out: &mut Moves<Key, Float>) -> Result<(), Trouble> {
        let Some(first) = self.staging.at(state.site()) else {
            self.plans.add(&[]);
            return self.machine.step(state, out);
        };
        let (code, stages, at) = (self.machine.code, &self.staging.0, self.machine.load(state));
        let outer =
            code.places[at].state.iter().filter(|held| stages[first].outer.contains(&held.reg));
        let outer: Vec<(Reg, Slot, Word)> = outer
            .map(|held| {
                (held.reg, held.slot, self.machine.solver.heap.keep(self.machine.read(held.slot)))
            })
            .collect();
        let values = |regs: &[Reg]| -> Vec<(Slot, Word)> {
            outer
                .iter()
                .filter(|held| regs.contains(&held.0))
                .map(|held| (held.1, held.2))
                .collect()
        };
        let zeros =
            |regs: &[Reg]| values(regs).into_iter().map(|(slot, _)| (slot, 0)).collect::<Vec<_>>();
        let entry = self.with(&Target::State(state.clone()), &zeros(&stages[first].outer));
        let (mut doors, mut chain) = (self.doors.insert_full(Rc::new([entry])).0, Vec::new());
        for (index, stage) in stages.iter().enumerate().skip(first) {
            let used = values(&stage.used);
            let words = used.iter().map(|held| (held.1, false));
            // Which registers are alive goes by the place.
            let key = (index, doors, self.packer.pack(self.machine.solver.heap, at as u32, words));
            let built = match self.built.get(&key) {
                Some(&built) => built,
                None => {
                    let unchanged: Vec<Reg> =
                        stage.used.iter().copied().filter(|reg| stage.left.contains(reg)).collect();
                    let built = self.build(index, doors, &used, &zeros(&unchanged))?;
                    *self.built.entry(key).or_insert(built)
                }
            };
            chain.push(built.0);
            doors = built.1;
        }
        self.plans.add(&chain);
        let left = values(&stages[stages.len() - 1].left);
        for door in self.doors[doors].clone().iter() {
            match door {
                Target::State(state) => self.leave(state, &left, out)?,
                end => out.push(end.clone(), Via::of(Odds::ONE)),
            }
        }
        Ok(())
    }

    fn features(&self, _: &Key, _: &mut Vec<i64>) -> Stage {
        Stage::default()
    }
}
