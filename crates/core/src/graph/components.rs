//! Strongly connected components, by Tarjan's method without recursion.

use super::Topology;

/// The sets of nodes that can all reach each other. An edge never leads to a later one.
#[derive(Clone, Debug)]
pub struct Components {
    nodes: Vec<u32>,
    /// Where each component begins in `nodes`, and then where the last one ends.
    starts: Vec<u32>,
    /// By node: `FINISHED` plus its component. During the search, 0 or the low link.
    marks: Vec<u32>,
}

const FINISHED: u32 = 1 << 31;

/// The components of a graph of fewer than 2^31 nodes.
pub fn components<I: Iterator<Item = u32>>(
    node_count: usize,
    successors: impl Fn(u32) -> I,
) -> Components {
    components_from(node_count, 0..node_count as u32, successors)
}

/// The components of the nodes that can be reached from `roots`.
pub(super) fn components_from<I: Iterator<Item = u32>>(
    node_count: usize,
    roots: impl Iterator<Item = u32>,
    successors: impl Fn(u32) -> I,
) -> Components {
    let (mut nodes, mut starts, mut marks) = (Vec::new(), vec![0], vec![0; node_count]);
    // Nodes that the search has left, whose component is not yet whole.
    let mut waiting: Vec<u32> = Vec::new();
    let mut path = Vec::new();
    let mut entered = 0;
    for root in roots {
        let mut next = (marks[root as usize] == 0).then_some(root);
        loop {
            if let Some(node) = next {
                entered += 1;
                marks[node as usize] = entered;
                path.push((node, entered, successors(node)));
            }
            let Some((node, number, unseen)) = path.last_mut() else { break };
            let (node, number) = (*node, *number);
            let mut low = marks[node as usize];
            next = unseen.find(|&to| match marks[to as usize] {
                0 => true,
                mark => {
                    low = low.min(mark);
                    false
                }
            });
            marks[node as usize] = low;
            if next.is_some() {
                continue;
            }
            path.pop();
            waiting.push(node);
            if low == number {
                let outside = waiting.iter().rposition(|&other| marks[other as usize] < number);
                for member in waiting.drain(outside.map_or(0, |at| at + 1)..) {
                    marks[member as usize] = FINISHED + starts.len() as u32 - 1;
                    nodes.push(member);
                }
                starts.push(nodes.len() as u32);
            } else if let Some((parent, ..)) = path.last() {
                marks[*parent as usize] = marks[*parent as usize].min(low);
            }
        }
    }
    Components { nodes, starts, marks }
}

impl Components {
    /// For nodes that are numbered in the order of [`Components::nodes`]. `starts` has the first of
    /// each component, and then the count of nodes.
    pub(super) fn in_order(starts: Vec<u32>) -> Components {
        let mut marks = Vec::new();
        (FINISHED..).zip(&starts[1..]).for_each(|(mark, &end)| marks.resize(end as usize, mark));
        Components { nodes: (0..marks.len() as u32).collect(), starts, marks }
    }

    /// Successors' components first. In each, nodes stand in the order the search left them, so
    /// that only edges which close a cycle lead to a later node.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u32]> + ExactSizeIterator {
        self.starts.windows(2).map(|ends| &self.nodes[ends[0] as usize..ends[1] as usize])
    }

    /// Those that play can go round, if they are the components of all the graph's edges.
    pub fn cycles(&self, graph: &Topology) -> impl Iterator<Item = &[u32]> {
        // In the order of the nodes, which is that of their edges in memory.
        let loops: Vec<u32> = (0..graph.node_count() as u32)
            .filter(|&node| graph.successors(node).any(|to| to == node))
            .collect();
        self.iter().filter(move |nodes| nodes.len() > 1 || loops.binary_search(&nodes[0]).is_ok())
    }

    pub fn is_acyclic(&self, graph: &Topology) -> bool {
        self.cycles(graph).next().is_none()
    }

    /// The place of the node's component in [`Components::iter`].
    #[inline]
    pub fn of(&self, node: u32) -> u32 {
        self.marks[node as usize] - FINISHED
    }

    /// All the components' nodes in a row.
    pub fn nodes(&self) -> &[u32] {
        &self.nodes
    }

    /// By node, its place in [`Components::nodes`].
    pub fn places(&self) -> Vec<u32> {
        let mut places = vec![0; self.marks.len()];
        for (place, &node) in self.nodes.iter().enumerate() {
            places[node as usize] = place as u32;
        }
        places
    }
}
