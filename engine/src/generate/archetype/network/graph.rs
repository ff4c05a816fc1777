//! Where a network's rooms are, and which of them are linked.
//!
//! Every 2×2×2 *block* of grid cells holds a node. Nodes are ranked by their block's distance from
//! the hub's and then by their own, and each links to one of lower rank. So every node leads to the
//! hub, and finding its link needs only its neighbours.

use glam::{DVec3, IVec3, Vec3Swizzles};

use super::Network;
use crate::density::shape::Room;
use crate::lattice::dice::Dice;
use crate::lattice::grid::VoxelBox;

/// Links are sought this many cells away.
const SEARCH: IVec3 = IVec3::new(2, 2, 1);
/// Stands for the hub's cell. No other has a negative layer.
const HUB: IVec3 = IVec3::NEG_Z;

/// A room, or a bare junction in a block that has no room.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub cell: IVec3,
    /// The middle of its floor, before any warp.
    pub floor: DVec3,
    /// 0 for a junction.
    pub radius: f64,
    pub dice: Dice,
}

pub(crate) struct Graph {
    pub keys: Network,
    pub spacing: f64,
    pub layers: i32,
    /// The lowest Z of a floor, and the highest of a roof.
    pub heights: [f64; 2],
    pub hub: Node,
    hub_block: IVec3,
    /// The cells of the nodes that link to the hub, if their number is set.
    spokes: Vec<IVec3>,
    dice: Dice,
}

impl Graph {
    /// `heights` are the lowest Z of a floor, and the highest of a roof.
    pub fn new(keys: &Network, dice: Dice, heights: [f64; 2]) -> Self {
        let (low, spacing) = (heights[0], keys.room_spacing.metres());
        let hub = Node { cell: HUB, floor: DVec3::ZERO, radius: keys.hub_radius.metres(), dice };
        let layers = (((heights[1] - low) / spacing).round() as i32).max(1);
        let keys = keys.clone();
        let mut graph = Self {
            keys,
            spacing,
            layers,
            heights,
            hub,
            hub_block: IVec3::ZERO,
            spokes: Vec::new(),
            dice,
        };
        graph.hub.floor.z = ((low + heights[1] - graph.headroom(&hub)) / 2.0).max(low);
        graph.hub_block = block_of(graph.cell_at(graph.hub.floor));

        let mut near: Vec<Node> =
            graph.around(graph.cell_at(graph.hub.floor), SEARCH + 1).collect();
        near.sort_by(|a, b| graph.rank(a).partial_cmp(&graph.rank(b)).expect("ranks are finite"));
        graph.spokes = near.iter().take(graph.keys.hub_links as usize).map(|n| n.cell).collect();
        graph
    }

    pub fn layer_height(&self) -> f64 {
        (self.heights[1] - self.heights[0]) / f64::from(self.layers)
    }

    /// The cell that holds a point, or the nearest in the top or bottom layer.
    pub fn cell_at(&self, point: DVec3) -> IVec3 {
        let layer = ((point.z - self.heights[0]) / self.layer_height()).floor() as i32;
        (point.xy() / self.spacing).floor().as_ivec2().extend(layer.clamp(0, self.layers - 1))
    }

    /// The nodes from this one to the hub, as far as tree links lead there in a few steps. `link` gives
    /// the other end of a node's.
    pub fn line_home(&self, node: Node, mut link: impl FnMut(&Node) -> Option<Node>) -> Vec<Node> {
        let next =
            |node: &Node| (node.cell != HUB && self.keys.flow_to_origin).then(|| link(node))?;
        std::iter::successors(Some(node), next).take(32).collect()
    }

    fn nodes(&self, cells: VoxelBox) -> impl Iterator<Item = Node> {
        self.clipped(cells).points().filter_map(|cell| self.node(cell))
    }

    /// The node whose floor is nearest, with height counting double. On the Z axis, the hub.
    pub fn nearest(&self, point: DVec3) -> Node {
        let cost =
            |node: &Node| ((node.floor - point) * DVec3::new(1.0, 1.0, 2.0)).length_squared();
        let nodes = self
            .around(self.cell_at(point), IVec3::ONE)
            .filter(|_| point.xy() != glam::DVec2::ZERO);
        nodes.fold(self.hub, |best, node| if cost(&node) < cost(&best) { node } else { best })
    }

    /// The other ends of a node's tree link and of its loop.
    pub fn links(&self, node: &Node) -> [Option<Node>; 2] {
        self.links_among(node, &self.around(node.cell, SEARCH).collect::<Vec<_>>())
    }

    /// Each node of some cells, with its [links](Self::links).
    pub fn links_in(&self, cells: VoxelBox) -> Vec<(Node, [Option<Node>; 2])> {
        let all: Vec<Node> =
            self.nodes(VoxelBox { min: cells.min - SEARCH, max: cells.max + SEARCH }).collect();
        let own = all.iter().filter(|node| cells.contains(node.cell));
        own.map(|node| (*node, self.links_among(node, &all))).collect()
    }

    /// The cells of the other nodes to which a node's tree link could go, the best last.
    pub fn spare_ends(&self, cell: IVec3, first: IVec3) -> Vec<IVec3> {
        let node = self.link_end(cell);
        let is_spare = |other: &Node| {
            let is_short = other.floor.distance(node.floor) <= self.longest_link();
            other.cell != first && is_short && self.rank(other) < self.rank(&node)
        };
        let mut spares: Vec<_> = self.around(cell, SEARCH).filter(is_spare).collect();
        spares.sort_by(|a, b| self.cost(&node, b).total_cmp(&self.cost(&node, a)));
        spares.into_iter().map(|spare| spare.cell).collect()
    }

    fn longest_link(&self) -> f64 {
        self.keys.tunnel_max_length.metres().min(3.0 * self.spacing)
    }

    fn links_among(&self, node: &Node, others: &[Node]) -> [Option<Node>; 2] {
        let is_spoke = self.spokes.contains(&node.cell);
        let hub = self.spokes.is_empty().then_some(&self.hub);
        let longest = self.longest_link();
        let search = VoxelBox { min: node.cell - SEARCH, max: node.cell + SEARCH };
        let nearest = |is_allowed: &dyn Fn(&Node) -> bool| {
            let near = others.iter().filter(|other| search.contains(other.cell)).chain(hub);
            let allowed = near.filter(|other| other.cell != node.cell && is_allowed(other));
            let short = allowed.filter(|other| other.floor.distance(node.floor) <= longest);
            let costs = short.map(|other| (self.cost(node, other), other));
            costs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, &other)| other)
        };
        let rank = self.rank(node);
        let is_inward = |other: &Node| self.rank(other) < rank;

        let tree = if is_spoke {
            Some(self.hub)
        } else if self.keys.flow_to_origin {
            nearest(&is_inward).or_else(|| Some(self.in_next_block(node)))
        } else {
            nearest(&|_| true)
        };
        let is_new =
            |other: &Node| is_inward(other) && tree.is_none_or(|tree| tree.cell != other.cell);
        let has_loop = node.dice.of("loop").chance(self.keys.tunnel_density);
        [tree, if has_loop { nearest(&is_new) } else { None }]
    }

    pub fn room(&self, node: &Node) -> Option<Room> {
        let (radius, (tall, cut)) = (node.radius, self.proportions(node));
        let size = DVec3::new(radius, radius, tall);
        let kind = node.dice.of("kind").unit() / self.keys.room_variety.max(1e-9);
        let (core, radii) = match kind {
            _ if radius == 0.0 => return None,
            kind if kind >= 1.0 || node.cell == HUB => (DVec3::ZERO, DVec3::new(1.0, 0.85, 1.0)),
            ..0.5 => (DVec3::new(0.5, 0.3, 0.35), DVec3::new(0.5, 0.5, 0.5)),
            _ => (DVec3::new(0.7, 0.0, 0.0), DVec3::splat(0.6)),
        };
        let lift = (core.z + radii.z) * tall * cut;
        Some(Room::new(node.dice.of("heading").heading(), core * size, radii * size, lift))
    }

    /// A room's vertical radius, and its floor's depth below the centre in such radii.
    fn proportions(&self, node: &Node) -> (f64, f64) {
        let cut = node.dice.of("cut").between(self.keys.floor_cut.min, self.keys.floor_cut.max);
        let fitting = (self.heights[1] - self.heights[0]) / (1.0 + cut);
        ((node.radius * self.keys.room_height_ratio).min(fitting), cut)
    }

    /// The height that a node and its corridors need above its floor.
    fn headroom(&self, node: &Node) -> f64 {
        let (tall, cut) = self.proportions(node);
        (tall * (1.0 + cut)).max(2.0 * self.keys.tunnel_radius.max.metres())
    }

    fn clipped(&self, cells: VoxelBox) -> VoxelBox {
        let max = cells.max.with_z(cells.max.z.min(self.layers - 1));
        VoxelBox { min: cells.min.with_z(cells.min.z.max(0)), max }
    }

    fn around(&self, cell: IVec3, reach: IVec3) -> impl Iterator<Item = Node> {
        self.nodes(VoxelBox { min: cell - reach, max: cell + reach })
    }

    /// The node or the hub in a cell that a link ends in.
    pub fn link_end(&self, cell: IVec3) -> Node {
        if cell == HUB { self.hub } else { self.node(cell).expect("links end at nodes") }
    }

    pub fn node(&self, cell: IVec3) -> Option<Node> {
        if !(0..self.layers).contains(&cell.z) {
            return None;
        }
        let dice = self.dice.at(cell);
        let radius = if dice.chance(self.keys.room_density) {
            dice.of("radius").metres(self.keys.room_radius)
        } else {
            self.is_junction(cell).then_some(0.0)?
        };
        let floor = (dice.in_cell(cell.xy(), 0.6) * self.spacing).extend(0.0);
        let mut node = Node { cell, floor, radius, dice };
        let (headroom, layer) = (self.headroom(&node), self.layer_height());
        let rise = dice.of("z").unit() * (layer - headroom).max(0.3 * layer);
        let z = self.heights[0] + f64::from(cell.z) * layer + rise;
        node.floor.z = z.min(self.heights[1] - headroom).max(self.heights[0]);

        // A room that would cut the hub's floor or hang in its wall becomes a level annex.
        let above_hub = node.floor.z - self.hub.floor.z;
        let beside_hub = floor.length() < self.hub.radius + radius && above_hub.abs() < layer;
        if beside_hub && (-headroom - 1.0..self.headroom(&self.hub)).contains(&above_hub) {
            node.floor.z = self.hub.floor.z;
        }
        Some(node)
    }

    fn is_junction(&self, cell: IVec3) -> bool {
        let (block, cells) = (block_of(cell), self.cells_of(block_of(cell)));
        let bits = self.dice.of("junction").at(block).bits() as i32;
        let chosen = (cells.min + (IVec3::new(bits, bits >> 1, bits >> 2) & 1)).min(cells.max);
        cell == chosen && !cells.points().any(|c| self.dice.at(c).chance(self.keys.room_density))
    }

    fn cells_of(&self, block: IVec3) -> VoxelBox {
        let min = block * 2 - IVec3::new(1, 1, 0);
        self.clipped(VoxelBox { min, max: min + 1 })
    }

    fn blocks_from_hub(&self, cell: IVec3) -> IVec3 {
        block_of(cell) - self.hub_block
    }

    fn rank(&self, node: &Node) -> (i32, f64) {
        let blocks =
            if node.cell == HUB { -1 } else { self.blocks_from_hub(node.cell).abs().element_sum() };
        (blocks, node.floor.distance_squared(self.hub.floor))
    }

    fn cost(&self, from: &Node, to: &Node) -> f64 {
        let span = to.floor - from.floor;
        span.length() + 3.0 * self.keys.tunnel_horizontal_bias * span.z.abs()
    }

    /// The best node in the neighbouring block toward the hub.
    fn in_next_block(&self, node: &Node) -> Node {
        let away = self.blocks_from_hub(node.cell);
        if away == IVec3::ZERO {
            return self.hub;
        }
        let step = IVec3::AXES[away.abs().max_position()] * away.signum();
        let nodes = self.nodes(self.cells_of(block_of(node.cell) - step));
        nodes.min_by(|a, b| self.cost(node, a).total_cmp(&self.cost(node, b))).unwrap_or(self.hub)
    }
}

/// Blocks are offset so that the Z axis runs through the middle of one.
fn block_of(cell: IVec3) -> IVec3 {
    (cell + IVec3::new(1, 1, 0)) >> 1
}
