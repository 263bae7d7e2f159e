//! The dominator tree, by the semi-NCA algorithm with a skew-binary jump pointer for the common ancestors.
//! Structured code in normal form needs only one sweep through its layout.

use crate::ir::{Block, BlockId, Cfg, Function, Table};

/// How many steps up the tree the sweep may take for each block, before it gives way to the general method.
const STEPS_PER_BLOCK: usize = 8;
const ROOT: Node = Node { parent: Function::ENTRY, depth: 0, enter: 0, size: 1 };

#[derive(Clone, Copy)]
struct Node {
    /// The immediate dominator. The entry is its own.
    parent: BlockId,
    depth: u32,
    /// Its place in a preorder of the tree, and the size of its subtree.
    enter: u32,
    size: u32,
}

/// One block's scratch. Every field but `depth` is a place in the depth-first preorder.
#[derive(Clone, Copy)]
struct Vertex {
    ancestor: u32,
    semi: u32,
    /// The least semidominator on the compressed path up to `ancestor`.
    least: u32,
    dominator: u32,
    /// An ancestor in the dominator tree, chosen so that a search upward takes logarithmic time.
    jump: u32,
    depth: u32,
}

/// Only reachable blocks may be asked about.
#[derive(Default)]
pub struct Dominators {
    nodes: Table<Block, Node>,
    /// The reachable blocks, each directly before those it dominates. Siblings keep the order of [`Cfg::order`].
    pub preorder: Vec<BlockId>,
    number: Table<Block, u32>,
    vertices: Vec<Vertex>,
    path: Vec<u32>,
}

impl Dominators {
    pub fn compute(&mut self, cfg: &Cfg) {
        self.find_semidominators(cfg);
        self.find_dominators();
        self.nodes.reset(cfg.rank.len(), ROOT);
        for (vertex, &(block, _)) in self.vertices.iter().zip(&cfg.preorder) {
            self.nodes[block].parent = cfg.preorder[vertex.dominator as usize].0;
            self.nodes[block].depth = vertex.depth;
        }
        self.number_tree(cfg);
    }

    /// As [`Dominators::compute`], for a function in normal form, of which `cfg` need only have the predecessors.
    pub fn compute_for_normal(&mut self, function: &Function, cfg: &mut Cfg) {
        if self.sweep(cfg).is_none() {
            cfg.walk(function);
            self.compute(cfg);
        }
    }

    /// Finds the tree of the forward edges. That is the answer if each other edge leads to a dominator of its source.
    fn sweep(&mut self, cfg: &Cfg) -> Option<()> {
        self.nodes.reset(cfg.order.len(), ROOT);
        let (nodes, mut steps) = (&mut self.nodes, STEPS_PER_BLOCK * cfg.order.len());
        for &block in &cfg.order[1..] {
            // From the last to the first, the tests of a chain of `else if`s are each one step from the one before.
            let mut forward = cfg.predecessors(block).iter().rev().copied().filter(|&from| from < block);
            let mut parent = forward.next()?;
            for mut other in forward {
                while other != parent {
                    steps = steps.checked_sub(1)?;
                    (parent, other) = (parent.min(other), nodes[parent.max(other)].parent);
                }
            }
            (nodes[block].parent, nodes[block].depth) = (parent, nodes[parent].depth + 1);
        }
        self.number.reset(cfg.order.len(), 0);
        self.number_tree(cfg);
        let is_natural = |&block: &BlockId| {
            let mut backward = cfg.predecessors(block).iter().rev().take_while(|&&from| from >= block);
            backward.all(|&from| self.dominates(block, from))
        };
        (!cfg.has_back_edge || cfg.order.iter().all(is_natural)).then_some(())
    }

    /// The immediate dominator. The entry is its own.
    #[inline]
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.nodes[block].parent
    }

    #[inline]
    pub fn depth(&self, block: BlockId) -> u32 {
        self.nodes[block].depth
    }

    /// Every block dominates itself.
    #[inline]
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        self.nodes[below].enter.wrapping_sub(self.nodes[above].enter) < self.nodes[above].size
    }

    fn find_semidominators(&mut self, cfg: &Cfg) {
        self.number.reset(cfg.rank.len(), 0);
        self.vertices.clear();
        for (place, &(block, from)) in (0..).zip(&cfg.preorder) {
            self.number[block] = place;
            self.vertices.push(Vertex { ancestor: from, semi: from, least: from, dominator: from, jump: 0, depth: 0 });
        }
        for (place, &(block, _)) in cfg.preorder.iter().enumerate().skip(1).rev() {
            let mut semi = self.vertices[place].semi;
            for &predecessor in cfg.predecessors(block) {
                let from = self.number[predecessor];
                semi = semi.min(if from as usize <= place { from } else { self.least_above(from, place as u32) });
            }
            (self.vertices[place].semi, self.vertices[place].least) = (semi, semi);
        }
    }

    /// The least semidominator among `start` and its ancestors that come after `limit`.
    fn least_above(&mut self, start: u32, limit: u32) -> u32 {
        let mut top = start;
        while self.vertices[top as usize].ancestor > limit {
            self.path.push(top);
            top = self.vertices[top as usize].ancestor;
        }
        let Vertex { ancestor, mut least, .. } = self.vertices[top as usize];
        while let Some(place) = self.path.pop() {
            let vertex = &mut self.vertices[place as usize];
            least = least.min(vertex.least);
            (vertex.least, vertex.ancestor) = (least, ancestor);
        }
        least
    }

    fn find_dominators(&mut self) {
        let vertices = &mut self.vertices;
        for place in 1..vertices.len() {
            let Vertex { semi, mut dominator, .. } = vertices[place];
            while dominator > semi {
                let above = vertices[dominator as usize];
                dominator = if above.jump > semi { above.jump } else { above.dominator };
            }
            let parent = vertices[dominator as usize];
            let near = vertices[parent.jump as usize];
            let far = vertices[near.jump as usize];
            let jump = if parent.depth - near.depth == near.depth - far.depth { near.jump } else { dominator };
            vertices[place] = Vertex { dominator, jump, depth: parent.depth + 1, ..vertices[place] };
        }
    }

    fn number_tree(&mut self, cfg: &Cfg) {
        for &block in cfg.order[1..].iter().rev() {
            let Node { parent, size, .. } = self.nodes[block];
            self.nodes[parent].size += size;
        }
        self.preorder.clear();
        self.preorder.resize(cfg.order.len(), Function::ENTRY);
        let next_child = &mut self.number;
        next_child[Function::ENTRY] = 1;
        for &block in &cfg.order[1..] {
            let node = &mut self.nodes[block];
            node.enter = next_child[node.parent];
            next_child[node.parent] += node.size;
            next_child[block] = node.enter + 1;
            self.preorder[node.enter as usize] = block;
        }
    }
}
