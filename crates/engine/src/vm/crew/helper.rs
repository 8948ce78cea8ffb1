//! A helper's side of the work, and the forms in which tables and moves pass between threads.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use oddsmith_core::forward::Horizon;
use oddsmith_core::{Control, End, Mass, Meter, Moves, Odds, Player, Target, Via, Weight};

use super::queue::Queue;
use crate::ir::UnitId;
use crate::runtime::{Heap, Key, Word, kept_index};
use crate::vm::machine::Out;
use crate::vm::run::Turns;
use crate::vm::solver::Table;
use crate::vm::{Code, Machine, Settings, Solver, Strategy};

/// What a helper starts from.
pub struct Brief {
    pub codes: Arc<[Code]>,
    pub unit: UnitId,
    pub heap: Heap,
    pub settings: Settings,
    pub max_memory: u64,
}

pub enum News<W> {
    End(Key, End),
    Table { key: Key, rows: Vec<Row<W>>, values: Vec<Word>, leaks: Vec<(End, Row<W>)> },
}

/// A via, with the number that the crew knows its factor by.
pub struct Row<W> {
    odds: Odds,
    shift: i64,
    factor: Option<(u32, Mass<W>)>,
}

/// What a helper made of a job. The moves and options of all its steps stand in a row.
pub struct Steps<W> {
    pub joins: bool,
    /// None for a step that it leaves to the first machine.
    pub steps: VecDeque<(Key, Option<Step>)>,
    pub ways: VecDeque<Way<W>>,
    pub option_ends: VecDeque<usize>,
}

pub struct Step {
    pub player: Player,
    pub moves: usize,
    pub options: usize,
    pub work: u64,
    pub turns: Turns,
}

pub struct Way<W> {
    pub to: Target<Key>,
    pub odds: Odds,
    pub shift: i64,
    pub factor: Factor<W>,
}

pub enum Factor<W> {
    None,
    /// That of a table's row.
    Told(u32),
    /// A product that no other move has.
    Own(Box<Mass<W>>),
}

impl<W> Default for Steps<W> {
    fn default() -> Steps<W> {
        let (steps, ways, option_ends) = Default::default();
        Steps { joins: false, steps, ways, option_ends }
    }
}

impl<W> Steps<W> {
    /// Drops the next step, which is not wanted after all.
    pub fn skip(&mut self) {
        if let Some((_, Some(step))) = self.steps.pop_front() {
            self.ways.drain(..step.moves);
            self.option_ends.drain(..step.options);
        }
    }
}

impl<W: Weight> News<W> {
    /// None if it holds a value that is not among the `shared`. Its factors are added to `factors`.
    pub fn of_table(
        key: Key,
        table: &Table<W>,
        shared: usize,
        factors: &mut Vec<Rc<Mass<W>>>,
    ) -> Option<News<W>> {
        let is_shared = |&word: &Word| kept_index(word).is_none_or(|index| index < shared);
        (key.holds_only_first(shared) && table.values.iter().all(is_shared)).then_some(())?;
        let mut row = |via: &Via<W>| {
            let number = factors.len() as u32;
            factors.extend(via.factor.clone());
            let factor = via.factor.as_deref().map(|mass| (number, mass.clone()));
            Row { odds: via.odds, shift: via.shift, factor }
        };
        let rows = table.rows.iter().map(&mut row).collect();
        let leaks = table.leaks.iter().map(|(end, via)| (*end, row(via))).collect();
        Some(News::Table { key, rows, values: table.values.clone(), leaks })
    }
}

struct Helper<'s, 'a, W> {
    machine: Machine<'s, 'a, W>,
    shared: usize,
    /// By the address of its own copy.
    factors: HashMap<usize, u32>,
    moves: Out<W>,
}

impl Brief {
    pub fn work_through<W: Weight>(mut self, queue: &Queue<W>) {
        let (mut control, no_strategy) = (Control::default(), Strategy::default());
        control.max_memory = self.max_memory;
        let (meter, shared) = (Meter::new(&control, None), self.heap.kept_count());
        // An overflow is then left to the first machine, like any fault.
        let settings = Settings { horizon: Horizon::Finite, ..self.settings };
        let mut solver = Solver::new(&self.codes, &mut self.heap, &meter, settings, &no_strategy);
        solver.is_helping = true;
        let machine = Machine::new(&mut solver, self.unit);
        let mut helper =
            Helper { machine, shared, factors: HashMap::default(), moves: Moves::default() };
        let (mut news, mut heard, mut most_moves) = (Vec::new(), 0, 0);
        while let Some(job) = queue.take(&mut news) {
            news[heard..].iter().for_each(|news| helper.hear(news));
            heard = news.len();
            helper.machine.joins_choices = job.joins_choices;
            let mut steps = Steps { joins: job.joins_choices, ..Steps::default() };
            steps.steps.reserve(job.states.len());
            steps.ways.reserve(most_moves);
            for state in job.states {
                let before = steps.ways.len();
                let step = helper.step(&state, &mut steps);
                if step.is_none() {
                    steps.ways.truncate(before);
                }
                steps.steps.push_back((state, step));
            }
            most_moves = steps.ways.len() + steps.ways.len() / 4;
            // The first machine may have turned to other states.
            let _ = job.done.send(steps);
        }
    }
}

impl<W: Weight> Helper<'_, '_, W> {
    fn hear(&mut self, news: &News<W>) {
        let mut via = |row: &Row<W>| {
            let factor = row.factor.as_ref().map(|(number, mass)| {
                let own = Rc::new(mass.clone());
                self.factors.insert(Rc::as_ptr(&own).addr(), *number);
                own
            });
            Via { odds: row.odds, shift: row.shift, factor }
        };
        match news {
            News::End(key, end) => drop(self.machine.ends.insert(key.clone(), *end)),
            News::Table { key, rows, values, leaks } => {
                let table = Table::new(rows.iter().map(&mut via).collect(), values.clone());
                let leaks = leaks.iter().map(|(end, row)| (*end, via(row))).collect();
                self.machine.solver.forks.insert(key.clone(), Rc::new(Table { leaks, ..table }));
            }
        }
    }

    fn step(&mut self, state: &Key, steps: &mut Steps<W>) -> Option<Step> {
        let (machine, moves) = (&mut self.machine, &mut self.moves);
        state.holds_only_first(self.shared).then_some(())?;
        let spent = machine.solver.meter.spent();
        moves.clear();
        machine.turns.take();
        let at = machine.load(state);
        machine.solver.meter.control.allow(machine.solver.heap.bytes()).ok()?;
        if machine.step_from(at, moves).is_err() {
            machine.saved.clear();
            return None;
        }
        let (count, has_grown) = (moves.list.len(), machine.solver.heap.kept_count() > self.shared);
        for next in moves.list.drain(..) {
            if has_grown && let Target::State(state) = &next.to {
                state.holds_only_first(self.shared).then_some(())?;
            }
            let factor = match next.via.factor.map(Rc::try_unwrap) {
                None => Factor::None,
                Some(Ok(own)) => Factor::Own(Box::new(own)),
                Some(Err(told)) => Factor::Told(*self.factors.get(&Rc::as_ptr(&told).addr())?),
            };
            steps.ways.push_back(Way {
                to: next.to,
                odds: next.via.odds,
                shift: next.via.shift,
                factor,
            });
        }
        steps.option_ends.extend(&moves.option_ends);
        Some(Step {
            player: moves.player,
            moves: count,
            options: moves.option_ends.len(),
            work: machine.solver.meter.spent() - spent,
            turns: machine.turns,
        })
    }
}
