//! Arranging an engine's stages or operators as a tree.

use crate::model::PlanNode;

#[derive(Default)]
pub(super) struct PlanBuilder {
    /// Each node, and the positions of those that feed it.
    nodes: Vec<(PlanNode, Vec<usize>)>,
    /// The indentation and position of each node that a further line can be under.
    open: Vec<(usize, usize)>,
}

#[allow(dead_code, reason = "a build with one engine uses only a part")]
impl PlanBuilder {
    /// Gives the node's position.
    pub(super) fn add(&mut self, node: PlanNode, parent: Option<usize>) -> usize {
        let position = self.nodes.len();
        self.nodes.push((node, Vec::new()));
        if let Some(parent) = parent {
            self.link(parent, position);
        }
        position
    }

    /// Adds a line of a tree in text, under the last that is indented less.
    pub(super) fn add_indented(&mut self, node: PlanNode, indent: usize) -> usize {
        self.open.retain(|(other, _)| *other < indent);
        let position = self.add(node, self.open.last().map(|(_, parent)| *parent));
        self.open.push((indent, position));
        position
    }

    pub(super) fn link(&mut self, parent: usize, input: usize) {
        self.nodes[parent].1.push(input);
    }

    pub(super) fn last(&mut self) -> Option<&mut PlanNode> {
        self.nodes.last_mut().map(|(node, _)| node)
    }

    /// Every node once, depth first. One that feeds several comes under the first of them.
    pub(super) fn finish(self) -> Vec<PlanNode> {
        let mut is_input = vec![false; self.nodes.len()];
        for input in self.nodes.iter().flat_map(|(_, inputs)| inputs) {
            is_input[*input] = true;
        }
        // The roots go first. The rest are reached from them, unless they feed each other.
        let mut starts: Vec<_> = (0..self.nodes.len()).collect();
        starts.sort_by_key(|position| is_input[*position]);
        let mut waiting: Vec<_> = starts.into_iter().rev().map(|position| (position, 0)).collect();
        let mut unplaced: Vec<_> = self.nodes.into_iter().map(Some).collect();
        let mut tree = Vec::new();
        while let Some((position, depth)) = waiting.pop() {
            if let Some((node, inputs)) = unplaced[position].take() {
                tree.push(PlanNode { depth, ..node });
                waiting.extend(inputs.into_iter().rev().map(|input| (input, depth + 1)));
            }
        }
        tree
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shared_and_circular_inputs_come_once() {
        let mut builder = PlanBuilder::default();
        for name in ["shared", "root", "left", "right", "ping", "pong"] {
            builder.add(PlanNode { name: name.into(), ..PlanNode::default() }, None);
        }
        for (parent, input) in [(1, 2), (1, 3), (2, 0), (3, 0), (4, 5), (5, 4)] {
            builder.link(parent, input);
        }
        let tree: Vec<_> =
            builder.finish().iter().map(|it| format!("{}{}", it.depth, it.name)).collect();
        assert_eq!(tree, ["0root", "1left", "2shared", "1right", "0ping", "1pong"]);
    }
}
