//! Solving units inside each other, each once for each list of arguments.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use oddsmith_core::forward::{self, Guide, Horizon};
use oddsmith_core::{Detail, End, Halt, Mass, Meter, Via, Weight};

use super::chance::{self, via_of};
use super::code::{Code, Size};
use super::machine::{Ending, LARGEST_SHIFT, Machine};
use super::memo::Memo;
use super::pools::Dice;
use super::{Strategy, Trouble};
use crate::ir::{Op, UnitId};
use crate::runtime::{Cause, Heap, Key, Packer, Unpacker, Word};

/// Solves on the machine's stack at once. Deeper calls are solved first, from a list.
const NESTED: usize = 16;
/// Calls inside each other, beyond which recursion is taken to have no bottom.
const DEEPEST: usize = 200_000;
/// What an inner solve may leave out, as a share of the tolerance: a play may make many.
const INNER_SHARE: f64 = 1e-3;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub detail: Detail,
    /// The tally counts in parts this many to a whole.
    pub scale: i64,
    /// For units that are not provably finite.
    pub horizon: Horizon,
    /// How deep calls are followed, if recursion may have no bottom.
    pub depth: Option<u32>,
    /// Whether `choose` wants the first output high.
    pub maximizes: bool,
    /// Whether a fault is to come with a play that reaches it.
    pub tracing: bool,
}

/// The branches of a fork.
pub struct Table<W> {
    pub rows: Vec<Via<W>>,
    /// The results of each row in turn.
    pub values: Vec<Word>,
    /// Branches in which play does not go on.
    pub leaks: Vec<(End, Via<W>)>,
    /// How many plain branches one of these counts as.
    pub weight: u32,
}

#[derive(Clone, Debug)]
pub struct Request {
    unit: UnitId,
    args: Vec<Word>,
    depth: Option<u32>,
    key: Key,
}

/// How many states each place had, and the values seen there for each variable.
pub type Census = HashMap<(UnitId, usize), (u64, Vec<HashSet<u64>>)>;

pub struct Solver<'a, W> {
    pub codes: &'a [Code],
    pub heap: &'a mut Heap,
    pub meter: &'a Meter<'a>,
    pub settings: Settings,
    pub strategy: &'a Strategy,
    pub census: Option<Census>,
    /// The first overflow that was taken for a sign of an infinite game.
    pub outgrown: Option<Trouble>,
    pub(super) packer: Packer,
    pub(super) dice: Dice<W>,
    /// By unit.
    pub(super) memos: Vec<Vec<Memo>>,
    /// Counts each state that is loaded and each branch that is broken off, so that code which
    /// finds it unchanged has run straight on.
    pub(super) runs: u64,
    /// Whether it works for another machine, which alone makes tables and ends.
    pub(super) is_helping: bool,
    pub(super) forks: HashMap<Key, Rc<Table<W>>>,
    units: HashMap<Key, Result<Rc<Table<W>>, Trouble>>,
    guides: Vec<Guide>,
    under_way: HashSet<Key>,
    pub(super) nesting: usize,
    /// What the tables take.
    pub(super) bytes: u64,
}

impl<W: Weight> Table<W> {
    pub fn new(rows: Vec<Via<W>>, values: Vec<Word>) -> Table<W> {
        let spread = |row: &Via<W>| matches!(row.factor.as_deref(), Some(Mass::Spread(_)));
        Table {
            weight: if rows.iter().any(spread) { 32 } else { 1 },
            rows,
            values,
            leaks: Vec::new(),
        }
    }

    /// About how many machine words it takes.
    pub fn words(&self) -> usize {
        let row = |row: &Via<W>| 8 + row.factor.as_deref().map_or(0, Mass::words);
        self.rows.iter().map(row).sum::<usize>() + self.values.len()
    }
}

impl<'a, W: Weight> Solver<'a, W> {
    pub fn new(
        codes: &'a [Code],
        heap: &'a mut Heap,
        meter: &'a Meter<'a>,
        settings: Settings,
        strategy: &'a Strategy,
    ) -> Solver<'a, W> {
        if W::ROUNDS {
            oddsmith_core::beyond_starter();
        }
        Solver {
            codes,
            heap,
            meter,
            settings,
            strategy,
            census: None,
            outgrown: None,
            packer: Packer::default(),
            dice: Dice::default(),
            memos: codes.iter().map(|code| vec![Memo::new(); code.memos]).collect(),
            runs: 0,
            is_helping: false,
            forks: HashMap::default(),
            units: HashMap::default(),
            guides: vec![Guide::default(); codes.len()],
            under_way: HashSet::default(),
            nesting: 0,
            bytes: 0,
        }
    }

    /// The mass at each end of a unit, and what the unit's own ends stand for.
    pub fn solve(
        &mut self,
        unit: UnitId,
        args: &[Word],
    ) -> Result<(Vec<Mass<W>>, Vec<Ending>), Trouble> {
        let (Settings { detail, tracing, .. }, meter, size) =
            (self.settings, self.meter, self.codes[unit].size);
        let horizon = match self.settings.horizon {
            _ if size == Size::Finite => Horizon::Finite,
            Horizon::Doubtful if size == Size::Infinite => return Err(Halt::MaybeInfinite.into()),
            Horizon::Open { tolerance, .. } => Horizon::Open {
                tolerance: tolerance * if unit == 0 { 0.5 } else { INNER_SHARE },
                surely: size == Size::Infinite,
            },
            horizon => horizon,
        };
        let (mut guide, scratch) = (std::mem::take(&mut self.guides[unit]), self.heap.mark());
        let mut machine = Machine::new(self, unit);
        let start = machine.start(args);
        let solved =
            match forward::solve(&mut machine, start.clone(), detail, horizon, &mut guide, meter) {
                Err(fault @ Trouble::Fault(_)) if tracing => {
                    Err(machine.trace(start).unwrap_or(fault))
                }
                solved => solved.map(|masses| (masses, machine.endings)),
            };
        self.guides[unit] = guide;
        self.heap.release(scratch);
        solved
    }

    /// In a game that may be infinite, a number that outgrows its bits ends the exploring there.
    /// It is reported after all if too much is left.
    #[cold]
    pub(super) fn excuse(&mut self, trouble: Trouble, size: Size) -> Result<End, Trouble> {
        let overflow = trouble.cause() == Some(Cause::Overflow);
        match self.settings.horizon {
            _ if !overflow || size == Size::Finite && self.settings.depth.is_none() => Err(trouble),
            Horizon::Finite => Err(trouble),
            Horizon::Doubtful => Err(Halt::MaybeInfinite.into()),
            Horizon::Open { .. } => {
                self.outgrown.get_or_insert(trouble);
                Ok(End::REST)
            }
        }
    }

    pub(super) fn refuse_if_helping(&self) -> Result<(), Trouble> {
        if self.is_helping { Err(Trouble::NotForHelpers) } else { Ok(()) }
    }

    /// Accounts for a state about to be stepped.
    #[inline]
    pub(super) fn observe(&mut self, unit: UnitId, at: usize, state: &Key) -> Result<(), Trouble> {
        if self.census.is_some() || matches!(state, Key::Long(_)) || self.runs.is_multiple_of(1024)
        {
            self.take_stock(unit, at, state)?;
        }
        Ok(())
    }

    fn take_stock(&mut self, unit: UnitId, at: usize, state: &Key) -> Result<(), Trouble> {
        use std::hash::{BuildHasher, Hasher};
        const VALUES_COUNTED: usize = 1_000_000;
        if let Key::Long(words) = state {
            self.meter.spend(96 * words.len() as u64)?;
        }
        self.meter.control.allow(self.bytes + self.heap.bytes())?;
        let Some(census) = &mut self.census else { return Ok(()) };
        let (held, mut values) = (&self.codes[unit].places[at].state, Unpacker::new(state));
        let (states, seen) =
            census.entry((unit, at)).or_insert_with(|| (0, vec![HashSet::default(); held.len()]));
        *states += 1;
        for (held, seen) in held.iter().zip(seen) {
            let mut hasher = foldhash::quality::FixedState::default().build_hasher();
            let words = if held.inline { values.header().0 } else { 1 };
            (0..words).for_each(|_| hasher.write_i64(values.word()));
            if seen.len() < VALUES_COUNTED {
                seen.insert(hasher.finish());
            }
        }
        Ok(())
    }

    pub(super) fn key(&mut self, site: usize, tag: usize, args: &[Word]) -> Key {
        let depth = self.settings.depth.map_or(0, Word::from);
        let words = [tag as Word, depth].into_iter().chain(args.iter().copied());
        self.packer.pack(self.heap, site as u32, words.map(|word| (word, false)))
    }

    /// The branches of the fork at a place, for arguments that are kept, and the key that they are known by.
    pub(super) fn table(
        &mut self,
        unit: UnitId,
        at: usize,
        args: &[Word],
    ) -> Result<(Key, Rc<Table<W>>), Trouble> {
        let key = self.key(at, unit, args);
        if let Some(table) = self.forks.get(&key) {
            return Ok((key, table.clone()));
        }
        self.refuse_if_helping()?;
        let instr = &self.codes[unit].unit.code[at];
        let table = match instr.op {
            Op::Call { unit, times: None | Some(1) } => self.unit_table(unit, args)?,
            Op::Call { unit, times: Some(times) } => {
                let table = self.unit_table(unit, args)?;
                let rows = table.rows.iter().map(|row| {
                    row.factor.as_deref().map_or(Ok(row.clone()), |mass| tally_via(mass, times))
                });
                Rc::new(Table {
                    leaks: table.leaks.clone(),
                    ..Table::new(rows.collect::<Result<_, _>>()?, Vec::new())
                })
            }
            Op::PickWeighted => {
                let entries = chance::weights(self.heap, args[0], args[1])
                    .map_err(|fault| Trouble::at(fault, instr.span))?;
                let rows = chance::rescaled(entries.iter().map(|entry| entry.1.to_big()));
                Rc::new(Table::new(rows, entries.iter().map(|entry| entry.0).collect()))
            }
            Op::Coin => {
                let chance = self.heap.ratio(args[0]).to_big() / self.heap.ratio(args[1]).to_big();
                Rc::new(Table::new(
                    chance::rescaled([chance.clone(), dashu_ratio::RBig::ONE - chance].into_iter()),
                    vec![1, 0],
                ))
            }
            _ => self.pool_table(instr, args)?,
        };
        if Rc::strong_count(&table) == 1 {
            self.account(&table)?;
        }
        self.bytes += 48;
        self.forks.insert(key.clone(), table.clone());
        Ok((key, table))
    }

    pub(super) fn account(&mut self, table: &Table<W>) -> Result<(), Trouble> {
        self.bytes += 8 * (table.words() + 16) as u64;
        Ok(self.meter.control.allow(self.bytes)?)
    }

    /// What a unit gives, with its ends as rows.
    pub(super) fn unit_table(
        &mut self,
        unit: UnitId,
        args: &[Word],
    ) -> Result<Rc<Table<W>>, Trouble> {
        if self.settings.depth == Some(0) {
            let leaks = vec![(End::REST, Via::of(oddsmith_core::Odds::ONE))];
            return Ok(Rc::new(Table { leaks, ..Table::new(Vec::new(), Vec::new()) }));
        }
        let key = self.key(0, unit, args);
        if let Some(known) = self.units.get(&key) {
            return known.clone();
        }
        let request = Request { unit, args: args.to_vec(), depth: self.settings.depth, key };
        if self.under_way.contains(&request.key) {
            return Err(Trouble::Bottomless);
        }
        match self.nesting {
            0 => self.serve_all(request),
            NESTED.. => Err(Trouble::Deeper(Box::new(request))),
            _ => self.serve(&request),
        }
    }

    fn serve_all(&mut self, first: Request) -> Result<Rc<Table<W>>, Trouble> {
        let (mut request, mut waiting) = (first, Vec::new());
        loop {
            match self.serve(&request) {
                Err(Trouble::Deeper(_)) if waiting.len() * NESTED > DEEPEST => {
                    return Err(Trouble::Bottomless);
                }
                Err(Trouble::Deeper(deeper)) => {
                    self.under_way.insert(request.key.clone());
                    waiting.push(std::mem::replace(&mut request, *deeper));
                }
                served @ (Ok(_) | Err(Trouble::Fault(_))) => match waiting.pop() {
                    Some(outer) => request = outer,
                    None => return served,
                },
                trouble => return trouble,
            }
        }
    }

    fn serve(&mut self, request: &Request) -> Result<Rc<Table<W>>, Trouble> {
        // Setting a solve up costs more than a small one's steps, and it may fail before any.
        self.meter.spend(3_000)?;
        let outer =
            std::mem::replace(&mut self.settings.depth, request.depth.map(|depth| depth - 1));
        self.under_way.insert(request.key.clone());
        self.nesting += 1;
        let solved = self.solve(request.unit, &request.args);
        self.nesting -= 1;
        self.under_way.remove(&request.key);
        self.settings.depth = outer;
        let table = match solved {
            Ok((masses, endings)) => self.tabulate(masses, &endings).map(Rc::new),
            Err(trouble) if trouble.is(&Halt::UnboundedTally) => Err(Trouble::NoListing),
            Err(trouble) => Err(trouble),
        };
        if let Ok(_) | Err(Trouble::Fault(_)) = table {
            self.units.insert(request.key.clone(), table.clone());
        }
        table
    }

    fn tabulate(
        &mut self,
        mut masses: Vec<Mass<W>>,
        endings: &[Ending],
    ) -> Result<Table<W>, Trouble> {
        if let (Some(_), Horizon::Open { tolerance, .. }) =
            (self.settings.depth, self.settings.horizon)
        {
            drop_negligible(&mut masses, tolerance * INNER_SHARE * INNER_SHARE);
        }
        let (mut rows, mut values, mut leaks) = (Vec::new(), Vec::new(), Vec::new());
        for (end, mut mass) in masses.into_iter().enumerate().filter(|(_, mass)| !mass.is_none()) {
            let Some(own) = end.checked_sub(End::FIRST.index()) else {
                leaks.push((End(end as u32), via_of(Mass::Point(0, mass.total()))));
                continue;
            };
            if let Ending::Values(results) = &endings[own] {
                values.extend_from_slice(results);
            }
            if mass.terms().any(|term| term.0.abs() >= LARGEST_SHIFT) {
                return Err(Trouble::NoTally);
            }
            if self.settings.detail == Detail::Moments && matches!(mass, Mass::Spread(_)) {
                mass = Mass::Moments(Box::new(mass.moments()));
            }
            rows.push(via_of(mass));
        }
        let table = Table { leaks, ..Table::new(rows, values) };
        self.account(&table)?;
        Ok(table)
    }
}

/// A move that adds `times` a random amount to the tally.
pub(super) fn tally_via<W: Weight>(amount: &Mass<W>, times: i64) -> Result<Via<W>, Trouble> {
    if let Mass::Moments(moments) = amount {
        let ([total, first, second], times) = (&**moments, W::whole(times));
        return Ok(via_of(Mass::Moments(Box::new([
            total.clone(),
            first.mul(&times),
            second.mul(&times).mul(&times),
        ]))));
    }
    let term = |(tally, weight): (i64, &W)| {
        Some((
            tally.checked_mul(times).filter(|tally| tally.unsigned_abs() < LARGEST_SHIFT as u64)?,
            weight.clone(),
        ))
    };
    let mut terms: Vec<_> =
        amount.terms().map(term).collect::<Option<_>>().ok_or(Trouble::NoTally)?;
    if times < 0 {
        terms.reverse();
    }
    Ok(via_of(Mass::of_terms(terms, Detail::Outcomes)))
}

/// Moves tiny chances to the rest. A recursion that branches would otherwise double its outcomes
/// with each level.
fn drop_negligible<W: Weight>(masses: &mut [Mass<W>], least: f64) {
    let mut dropped = Mass::None;
    for mass in
        masses.iter_mut().skip(End::FIRST.index()).filter(|mass| !matches!(mass, Mass::Moments(_)))
    {
        let (kept, tiny): (Vec<_>, Vec<_>) =
            mass.terms().partition(|term| term.1.approx().log2() >= least.log2());
        tiny.into_iter()
            .for_each(|term| dropped.add(&Mass::Point(0, term.1.clone()), Detail::Outcomes));
        *mass = Mass::of_terms(
            kept.into_iter().map(|term| (term.0, term.1.clone())).collect(),
            Detail::Outcomes,
        );
    }
    masses[End::REST.index()].add(&dropped, Detail::Outcomes);
}
