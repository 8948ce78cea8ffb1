//! Stepping states on other threads, ahead of the machine that a solver asks.
//!
//! The solver shows the *row* of states that it will step next, and runs of them are posted as jobs.
//! Each helper has a machine of its own, with a copy of the heap. It leaves to the first machine any
//! step that needs a new table or end, or that leads to a value which was kept since the copy. So the
//! solver gets the same moves, in the same order, on any number of threads.

mod helper;
mod queue;

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::thread::JoinHandle;

use foldhash::HashSet;
use helper::{Brief, Factor, News, Steps, Way};
use oddsmith_core::{End, Mass, Meter, Via, Weight};
use queue::{Queue, Seats};

use super::code::{Code, Size};
use super::machine::Out;
use super::solver::Table;
use super::{Machine, Trouble};
use crate::runtime::Key;

/// Threads cost this many times more to set up than lanes do.
const WARM_UPS: u64 = 500;
/// About the work of the states that are handed over together, and the most states.
const JOB_WORK: u64 = 12_000;
const LONGEST_JOB: u64 = 256;
/// Jobs that are kept waiting for each thread.
const JOBS_AHEAD: usize = 4;
/// Each state costs a crew one credit, and each that a helper has stepped earns it `EARNED`. Its
/// credit is at most `MOST_CREDIT`, and it is dismissed once it owes as much.
const EARNED: i64 = 6;
const MOST_CREDIT: i64 = 50_000;

/// A machine's crew, or when it next thinks of having one.
pub struct Help<W> {
    crew: Option<Box<Crew<W>>>,
    /// What the meter read at the start, and will read at the next try.
    begun: u64,
    due: u64,
}

struct Crew<W> {
    queue: Arc<Queue<W>>,
    threads: Vec<JoinHandle<()>>,
    _seats: Seats,
    /// How many kept values all the heaps have in common.
    shared: usize,
    /// The tables that the helpers have been told of, and their factors by number.
    tables: HashSet<Key>,
    factors: Vec<Rc<Mass<W>>>,
    /// The jobs that are out, each with its first place in the row.
    jobs: VecDeque<(usize, Receiver<Steps<W>>)>,
    /// The places in the row of the next state, and of the first that is in no job.
    next: usize,
    posted: usize,
    /// What is left of the job at hand, if a helper did it.
    steps: Steps<W>,
    credit: i64,
}

impl<W: Weight> Help<W> {
    pub fn new(meter: &Meter) -> Help<W> {
        let due = meter.spent().saturating_add(meter.control.warm_up.saturating_mul(WARM_UPS));
        Help { crew: None, begun: meter.spent(), due }
    }

    #[inline(always)]
    pub fn has_crew(&self) -> bool {
        !cfg!(target_family = "wasm") && self.crew.is_some()
    }

    #[inline(always)]
    pub fn is_due(&self, meter: &Meter) -> bool {
        !cfg!(target_family = "wasm") && meter.spent() >= self.due
    }

    pub fn tell_of_end(&self, key: &Key, end: End) {
        if self.has_crew()
            && let Some(crew) = self.crew.as_ref().filter(|crew| key.holds_only_first(crew.shared))
        {
            crew.queue.tell(News::End(key.clone(), end));
        }
    }

    #[inline]
    pub fn tell_of_table(&mut self, key: Key, table: &Table<W>) {
        if self.has_crew()
            && let Some(crew) = &mut self.crew
            && !crew.tables.contains(&key)
        {
            crew.tables.insert(key.clone());
            if let Some(news) = News::of_table(key, table, crew.shared, &mut crew.factors) {
                crew.queue.tell(news);
            }
        }
    }

    /// Goes on alone for as long again as the solve has taken.
    fn put_off(&mut self, meter: &Meter) {
        (self.crew, self.due) =
            (None, meter.spent().saturating_add(meter.spent() - self.begun + 1));
    }
}

impl<W> Crew<W> {
    /// Makes the step of this place the next in `steps`, if a helper has taken it. Says whether there
    /// may be room for more jobs.
    #[inline]
    fn come_to(&mut self, place: usize) -> bool {
        if !(self.next..=self.posted).contains(&place) {
            if !self.jobs.is_empty() {
                self.queue.clear();
                self.jobs.clear();
            }
            (self.steps, self.next, self.posted) = (Steps::default(), place, place);
        }
        let mut has_room = place == self.posted;
        for passed in std::mem::replace(&mut self.next, place + 1)..place + 1 {
            if let Some((first, done)) = self.jobs.pop_front_if(|job| job.0 == passed) {
                let done = (!self.queue.withdraw(first)).then(|| done.recv().ok());
                (self.steps, has_room) = (done.flatten().unwrap_or_default(), true);
            }
            if passed < place {
                self.steps.skip();
            }
        }
        has_room
    }
}

impl<W> Drop for Crew<W> {
    fn drop(&mut self) {
        self.queue.close();
        // The steps of one that panicked were taken again by the first machine.
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl<W: Weight> Machine<'_, '_, W> {
    /// Keeps the crew busy with the states after `row(place)`, and fetches what it has made of that one.
    #[inline(never)]
    pub(super) fn share_out<'k>(&mut self, place: usize, row: &dyn Fn(usize) -> Option<&'k Key>) {
        let meter = self.solver.meter;
        let length = || {
            let work = meter.spent() / meter.states.get().max(1);
            (JOB_WORK / work.max(1)).clamp(1, LONGEST_JOB) as usize
        };
        if self.help.crew.is_none() {
            if row(place + JOBS_AHEAD * length()).is_none() {
                self.help.due = meter.spent().saturating_add(meter.control.warm_up);
                return;
            }
            self.help.crew = self.hire();
        }
        let Some(crew) = self.help.crew.as_mut().filter(|crew| crew.credit > -MOST_CREDIT) else {
            return self.help.put_off(meter);
        };
        crew.credit -= 1;
        if !crew.come_to(place) {
            return;
        }
        let length = length();
        if crew.posted == place {
            crew.posted += length;
        }
        while crew.jobs.len() < JOBS_AHEAD * (crew.threads.len() + 1)
            && row(crew.posted + length - 1).is_some()
        {
            let states = (crew.posted..crew.posted + length).filter_map(row).cloned().collect();
            let done = crew.queue.post(crew.posted, states, self.joins_choices);
            crew.jobs.push_back((crew.posted, done));
            crew.posted += length;
        }
    }

    /// Gives the moves of a state, if it is the next that a helper has stepped.
    #[inline(never)]
    pub(super) fn take_from_crew(
        &mut self,
        state: &Key,
        out: &mut Out<W>,
    ) -> Result<bool, Trouble> {
        let Some(Crew { steps, factors, credit, .. }) = self.help.crew.as_deref_mut() else {
            return Ok(false);
        };
        let is_next = |step: &mut (Key, _)| step.0 == *state && steps.joins == self.joins_choices;
        let Some((_, step)) = steps.steps.pop_front_if(is_next) else { return Ok(false) };
        let Some(step) = step else { return Ok(false) };
        *credit = (*credit + EARNED).min(MOST_CREDIT);
        out.player = step.player;
        out.option_ends.extend(steps.option_ends.drain(..step.options));
        for Way { to, odds, shift, factor } in steps.ways.drain(..step.moves) {
            let factor = match factor {
                Factor::None => None,
                Factor::Told(number) => Some(factors[number as usize].clone()),
                Factor::Own(mass) => Some(Rc::new(*mass)),
            };
            out.push(to, Via { odds, shift, factor });
        }
        self.solver.runs += 1;
        self.solver.observe(self.unit, state.site(), state)?;
        self.solver.meter.spend(16 * self.turns.take() + step.work)?;
        (self.turns, self.turns_without_chance) = (step.turns, 0);
        Ok(true)
    }

    fn hire(&mut self) -> Option<Box<Crew<W>>> {
        let (solver, control) = (&*self.solver, self.solver.meter.control);
        // Each thread recalls other results, so the count of work differs. That must decide nothing:
        // neither a budget, nor whether this unit or one around it is taken for infinite.
        let may_share = W::PORTABLE
            && !solver.is_helping
            && !solver.meter.has_budget()
            && (self.code.memos == 0 || solver.nesting == 0 && self.code.size == Size::Finite);
        let room = control.max_memory / 4 / (solver.heap.bytes() + solver.bytes + 1);
        let wanted = (oddsmith_core::threads() - 1).min(room.try_into().unwrap_or(usize::MAX));
        let seats = may_share.then(|| Seats::take(wanted)).flatten()?;
        let (queue, shared) = (Arc::new(Queue::default()), solver.heap.kept_count());
        for (key, &end) in &self.ends {
            queue.tell(News::End(key.clone(), end));
        }
        let codes: Arc<[Code]> = solver.codes.into();
        let start = |_| {
            let brief = Brief {
                codes: codes.clone(),
                unit: self.unit,
                heap: solver.heap.clone(),
                settings: solver.settings,
                max_memory: control.max_memory / 2 / seats.count() as u64,
            };
            let queue = queue.clone();
            let thread = std::thread::Builder::new().stack_size(16 << 20);
            thread.spawn(move || brief.work_through(&queue)).ok()
        };
        let threads = (0..seats.count()).filter_map(start).collect();
        // So that each table is looked up again, and told of.
        self.recent.fill(None);
        Some(Box::new(Crew {
            queue,
            threads,
            _seats: seats,
            shared,
            tables: HashSet::default(),
            factors: Vec::new(),
            jobs: VecDeque::new(),
            next: 0,
            posted: 0,
            steps: Steps::default(),
            credit: 0,
        }))
    }
}
