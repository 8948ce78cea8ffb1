//! A game stored whole, for what the forward solver cannot do: cycles and choices.

mod choices;
mod components;
mod explore;
mod flow;
mod listing;
mod long_run;
mod topology;
mod vias;

use std::ops::{Deref, DerefMut};

pub use choices::{
    BestPlay, ChoiceError, Choosing, Packed, Plans, Stage, Streamed, Sureness, Turns, best_play,
    sureness,
};
pub use components::{Components, components};
pub use explore::Explorer;
pub use flow::{Flow, flow};
pub use listing::{Completeness, LISTING_WORK, Listing, list};
pub use long_run::long_run;
pub use topology::{Edge, To, Topology};

use crate::{End, Odds, Player, Via, Weight};

/// A topology with weights on its edges.
#[derive(Debug)]
pub struct Graph<W> {
    topology: Topology,
    /// The distinct weights on edges: usually few, so convert these and not the edges.
    pub vias: Vec<Via<W>>,
}

impl<W> Default for Graph<W> {
    fn default() -> Graph<W> {
        Graph { topology: Topology::default(), vias: Vec::new() }
    }
}

impl<W> Deref for Graph<W> {
    type Target = Topology;

    fn deref(&self) -> &Topology {
        &self.topology
    }
}

impl<W> DerefMut for Graph<W> {
    fn deref_mut(&mut self) -> &mut Topology {
        &mut self.topology
    }
}

impl<W: Weight> Graph<W> {
    /// Leads every open node to [`End::REST`].
    pub fn close(&mut self) {
        let via = self.vias.len() as u32;
        self.vias.push(Via::of(Odds::ONE));
        for node in 0..self.node_count() as u32 {
            if self.options(node).is_empty() {
                self.add_edge(To::End(End::REST), via);
                self.end_option(node, Player::Chance);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.topology.bytes() + size_of_val(&self.vias[..])
    }
}
