//! Tarjan's search through a game that is not stored. Only the states on its stack have edges.

use super::states::{Packed, States};
use crate::graph::choices::goal::Step;
use crate::graph::vias::ViaNumbers;
use crate::graph::{Edge, To, Topology};
use crate::{End, Float, Game, Meter, Moves, Player, Target, Via};

/// A state's mark is 0 until it is stepped, then one more than its place on the stack, and at last
/// this plus its number. States are numbered as their components are finished.
pub const FINISHED: u32 = 1 << 30;
/// A part is handed on once it has this many edges, so that it is solved within the cache.
const PART: usize = if cfg!(test) { 4 } else { 8_192 };

/// Finished components, as a game of their own whose ends are all that they lead to.
#[derive(Default)]
pub struct Part {
    pub graph: Topology,
    /// Where each component's nodes end.
    pub component_ends: Vec<u32>,
    /// What the ends from [`End::FIRST`] on stand for: a state by its number, or an end of the game.
    pub exits: Vec<To>,
    /// Those of the vias and the ends of the game that are new since the last part.
    pub steps: Vec<Step<Float>>,
    pub worths: Vec<Float>,
    /// How far the search had come.
    pub stepped: usize,
}

/// A state on the stack. Its options and their edges lie on stacks of their own.
struct Open {
    record: u32,
    first_option: u32,
    options: u32,
    player: Player,
    /// The lowest place that it is known to lead to, and when its component is whole, its node.
    low: u32,
}

/// A state on the search's path.
struct Visit {
    place: u32,
    /// Its edges that are yet to be followed.
    edges: std::ops::Range<u32>,
}

pub struct Search<S> {
    pub states: States,
    pub stepped: usize,
    /// The number of the part's first state.
    pub first: u32,
    pub vias: Vec<Via<Float>>,
    /// One more than the highest end.
    pub end_count: usize,
    /// Whether a move has led to an end that is not the game's own.
    pub leaks: bool,
    pub part: Part,
    stack: Vec<Open>,
    /// Where each option's edges begin, and then where the last one's end.
    first_edges: Vec<u32>,
    /// An edge names its target by its record, and once it has been followed, by its mark.
    edges: Vec<Edge>,
    path: Vec<Visit>,
    /// The places that the search has left, whose component is not yet whole.
    left: Vec<u32>,
    via_numbers: ViaNumbers,
    moves: Moves<S, Float>,
    hashes: Vec<u32>,
}

impl<S: Packed> Search<S> {
    pub fn new() -> Search<S> {
        Search {
            states: States::default(),
            stepped: 0,
            first: 0,
            vias: Vec::new(),
            end_count: End::FIRST.index(),
            leaks: false,
            part: Part::default(),
            stack: Vec::new(),
            first_edges: vec![0],
            edges: Vec::new(),
            path: Vec::new(),
            left: Vec::new(),
            via_numbers: ViaNumbers::default(),
            moves: Moves::default(),
            hashes: Vec::new(),
        }
    }

    /// Sets out from a state, unless it is finished already.
    pub fn begin<G: Game<Float, State = S>>(
        &mut self,
        game: &mut G,
        root: &S,
        meter: &Meter,
    ) -> Result<(), G::Error> {
        let record = self.states.record(root, States::hash(root));
        if self.states.mark(record) == 0 { self.enter(game, record, meter) } else { Ok(()) }
    }

    /// Goes on until the part is full, or for as many steps as would fill one. False once it is
    /// back where it set out.
    pub fn advance<G: Game<Float, State = S>>(
        &mut self,
        game: &mut G,
        meter: &Meter,
    ) -> Result<bool, G::Error> {
        let pause = self.stepped + PART;
        while !self.has_full_part() && self.stepped < pause {
            let Some(visit) = self.path.last_mut() else { return Ok(false) };
            let (open, mut unstepped) = (&mut self.stack[visit.place as usize], None);
            for edge in &mut self.edges[visit.edges.start as usize..visit.edges.end as usize] {
                if let To::Node(record) = edge.to() {
                    let mark = self.states.mark(record);
                    if mark == 0 {
                        unstepped = Some(record);
                        break;
                    }
                    *edge = Edge::new(To::Node(mark), edge.via);
                    if mark < FINISHED {
                        open.low = open.low.min(mark - 1);
                    }
                }
                visit.edges.start += 1;
            }
            match unstepped {
                Some(record) => self.enter(game, record, meter)?,
                None => self.leave(),
            }
        }
        Ok(true)
    }

    pub fn has_full_part(&self) -> bool {
        self.part.graph.edge_count() >= PART
    }

    pub fn take_part(&mut self) -> Part {
        self.first += self.part.graph.node_count() as u32;
        Part { stepped: self.stepped, ..std::mem::take(&mut self.part) }
    }

    /// How many states are on the stack.
    pub fn open(&self) -> usize {
        self.stack.len()
    }

    /// Whether records, marks and edges still fit in their bits, with room for a step.
    pub fn has_room(&self) -> bool {
        self.states.end().max(self.edges.len()) < FINISHED as usize
    }

    pub fn bytes(&self) -> usize {
        // A component takes several times its edges while it is solved.
        self.states.bytes() + 100 * self.stack.len() + 48 * self.edges.len() + 150 * self.vias.len()
    }

    /// Steps a state, and puts it on the stack and the path.
    #[inline]
    fn enter<G: Game<Float, State = S>>(
        &mut self,
        game: &mut G,
        record: u32,
        meter: &Meter,
    ) -> Result<(), G::Error> {
        let (moves, first_edge) = (&mut self.moves, self.edges.len() as u32);
        moves.clear();
        game.step(&self.states.state(record), moves)?;
        meter.stepped(moves.list.len())?;
        if moves.option_ends.is_empty() {
            moves.end_option();
        }
        let (place, first_option) = (self.stack.len() as u32, self.first_edges.len() as u32 - 1);
        let (options, player) = (moves.option_ends.len() as u32, moves.player);
        self.stack.push(Open { record, first_option, options, player, low: place });
        self.first_edges.extend(moves.option_ends.iter().map(|&end| first_edge + end as u32));
        self.states.set_mark(record, place + 1);
        self.stepped += 1;

        self.hashes.clear();
        self.hashes.extend(moves.list.iter().map(|next| match &next.to {
            Target::State(state) => States::hash(state),
            Target::End(_) => 0,
        }));
        self.states.prefetch(&self.hashes);
        for (next, &hash) in moves.list.drain(..).zip(&self.hashes) {
            let to = match next.to {
                Target::State(state) => To::Node(self.states.record(&state, hash)),
                Target::End(end) => {
                    self.end_count = self.end_count.max(end.index() + 1);
                    self.leaks |= end < End::FIRST;
                    To::End(end)
                }
            };
            self.edges.push(Edge::new(to, self.via_numbers.of(next.via, &mut self.vias)));
        }
        self.path.push(Visit { place, edges: first_edge..self.edges.len() as u32 });
        Ok(())
    }

    /// Takes the last state off the path, all its edges having been followed.
    #[inline]
    fn leave(&mut self) {
        let Some(Visit { place, .. }) = self.path.pop() else { return };
        self.left.push(place);
        let low = self.stack[place as usize].low;
        match self.path.last() {
            Some(parent) if low < place => {
                let parent = &mut self.stack[parent.place as usize];
                parent.low = parent.low.min(low);
            }
            _ => self.finish(place as usize),
        }
    }

    /// Moves the component that begins at this place of the stack into the part, with its nodes in
    /// the order that the search left them.
    #[inline]
    fn finish(&mut self, root: usize) {
        let Part { graph, component_ends, exits, .. } = &mut self.part;
        let first_left = self.left.len() - (self.stack.len() - root);
        for &place in &self.left[first_left..] {
            let open = &mut self.stack[place as usize];
            open.low = graph.add_node();
            self.states.set_mark(open.record, FINISHED + self.first + open.low);
        }
        let mut exit = |to: To| {
            exits.push(to);
            To::End(End(End::FIRST.0 + exits.len() as u32 - 1))
        };
        for place in self.left.drain(first_left..) {
            let open = &self.stack[place as usize];
            let bounds = &self.first_edges[open.first_option as usize..][..=open.options as usize];
            for ends in bounds.windows(2) {
                for edge in &self.edges[ends[0] as usize..ends[1] as usize] {
                    let to = match edge.to() {
                        To::Node(mark @ ..FINISHED) => To::Node(self.stack[mark as usize - 1].low),
                        To::Node(mark) => match (mark - FINISHED).checked_sub(self.first) {
                            Some(node) => To::Node(node),
                            None => exit(To::Node(mark - FINISHED)),
                        },
                        end => exit(end),
                    };
                    graph.add_edge(to, edge.via);
                }
                graph.end_option(open.low, open.player);
            }
        }
        component_ends.push(graph.node_count() as u32);
        let first_option = self.stack[root].first_option as usize;
        self.edges.truncate(self.first_edges[first_option] as usize);
        self.first_edges.truncate(first_option + 1);
        self.stack.truncate(root);
    }
}
