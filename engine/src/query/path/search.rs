//! One query from its ends to its paths, in slices.
//!
//! One tree grows back from all the goals, toward each start in turn, so a swarm shares it. A second grows
//! from the start at a fraction of the pace. So a start or a goal that is sealed in ends the search soon.

use ahash::AHashMap;
use glam::{DVec3, IVec3};

use super::coarse::{Aim, Tree};
use super::ends::{End, SNAP_RANGE, nodes_within};
use super::fine::Trail;
use super::map::{Direction, Map, Node};
use super::smooth::{CrawlPlaces, Smoothing};
use super::{Path, PathQuery, Reach};
use crate::density::shape::subdivide;
use crate::lattice::error::InputError;
use crate::lattice::grid::line_length;
use crate::query::error::QueryError;
use crate::query::surface::{Sliced, unpaused};
use crate::world::edits::BRICK_EDGE;
use crate::world::snapshot::Snapshot;

/// About the microseconds in a slice.
const SLICE: usize = 200;
/// A search gives up when its trees have this many patches.
const MAX_PATCHES: usize = 1 << 19;
/// The tree from the start begins after this many steps of the other, and then takes one step in so many.
const PROBE_DELAY: usize = 512;
const PROBE_PACE: usize = 4;
/// With no way to a goal, the search for the nearest place ends after this many patches that were no nearer.
const PATIENCE: usize = 4096;
/// A path joins an earlier one no sooner than this many patches from its start.
const FIRST_JOIN: usize = 3;
/// The most metres between two points of a path, with room for rounding.
const SPACING: f64 = 0.499;

/// A search in progress. It reads one snapshot, and gives the same paths however it is sliced.
pub struct PathSearch {
    query: PathQuery,
    map: Map,
    /// The starts and then the goals.
    ends: Vec<End>,
    tree: Option<Tree>,
    phase: Phase,
    /// The ways to goals so far, each with its goal's number, and for each patch on one: which, and where.
    ways: Vec<(Vec<Node>, usize)>,
    joins: AHashMap<IVec3, (usize, usize)>,
    crawl_places: CrawlPlaces,
    paths: Vec<Path>,
}

/// Of the next path.
enum Phase {
    New,
    Coarse(Box<Probe>),
    Fine(Box<Trail>, Ending),
    Smoothing(Smoothing, Reach),
}

/// The search from a start.
struct Probe {
    tree: Tree,
    target: DVec3,
    steps: usize,
    /// The patch that is nearest to the target, and the steps since one was nearer.
    nearest: IVec3,
    fruitless: usize,
    has_met: bool,
}

#[derive(Clone, Copy)]
enum Ending {
    Goal(usize),
    /// An earlier way, and the place in it.
    Join(usize, usize),
    Short(Reach),
}

impl PathSearch {
    /// Checks the query's numbers. Its ends are checked as it goes.
    pub fn new(snapshot: &Snapshot, query: PathQuery) -> Result<Self, QueryError> {
        query.check(snapshot)?;
        let (ends, tree, ways, joins, crawl_places, paths) = Default::default();
        let map = Map::new(snapshot, query.mover.size(snapshot)?);
        Ok(Self { query, map, ends, tree, phase: Phase::New, ways, joins, crawl_places, paths })
    }

    /// Does a slice. Returns the answer once there is one.
    pub fn advance(&mut self) -> Option<Result<Vec<Path>, QueryError>> {
        self.map.surfaces.budget = Some(SLICE);
        self.run().ok()
    }

    pub(in crate::query) fn run(&mut self) -> Sliced<Result<Vec<Path>, QueryError>> {
        let PathQuery { from, to, .. } = &self.query;
        while let Some(&at) = from.iter().chain(to).nth(self.ends.len()) {
            let end = End::new(&mut self.map, at.into())?;
            if let Err(damage) = self.map.check_around(at.into(), SNAP_RANGE) {
                return Ok(Err(damage.into()));
            }
            if end.choices.is_empty() {
                return Ok(Err(QueryError::NoPlace {
                    end: self.query.name_of_end(self.ends.len()),
                    at,
                }));
            }
            self.ends.push(end);
            self.map.tidy();
        }
        while self.paths.len() < self.query.from.len() {
            self.step()?;
        }
        let paths = std::mem::take(&mut self.paths);
        let checked = paths.iter().try_for_each(|path| self.check_read(path));
        Ok(checked.map(|()| paths).map_err(Into::into))
    }

    /// A way that keeps clear of damaged edits holds. That there is none can be told only with no damage
    /// in range.
    fn check_read(&self, path: &Path) -> Result<(), InputError> {
        let check = |&point: &[f64; 3], margin| self.map.check_around(point.into(), margin);
        match path.reach {
            Reach::Found => path.points.iter().try_for_each(|point| check(point, 0.0)),
            _ => check(&path.points[0], self.query.within),
        }
    }

    /// Ends a phase, unless it is paused.
    fn step(&mut self) -> Sliced<()> {
        self.phase = match &mut self.phase {
            Phase::New => self.begin(),
            Phase::Coarse(_) => self.search()?,
            Phase::Fine(trail, ending) => {
                let (way, ending) = (trail.finish(&mut self.map)?, *ending);
                self.with_ending(way, ending)
            }
            Phase::Smoothing(smoothing, reach) => {
                let places = smoothing.finish(&mut self.map, &mut self.crawl_places)?;
                let metres: Vec<_> =
                    places.into_iter().map(|place| self.map.to_metres(place)).collect();
                let length = line_length(&metres);
                let points = subdivide(&metres, SPACING).into_iter().map(Into::into).collect();
                self.paths.push(Path { reach: *reach, points, length });
                self.map.surfaces.tidy();
                Phase::New
            }
        };
        Ok(())
    }

    fn start(&self) -> &End {
        &self.ends[self.paths.len()]
    }

    fn goals(&self) -> &[End] {
        &self.ends[self.query.from.len()..]
    }

    fn begin(&mut self) -> Phase {
        let (start, center) = (self.start(), self.start().place);
        // A patch's middle may be half a brick from any place in it.
        let radius = self.query.within / self.map.surfaces.snapshot.scale().voxel_size()
            + f64::from(BRICK_EDGE);
        let goals = self.goals().iter().map(|goal| goal.place);
        let target = goals.min_by_key(|goal| goal.distance(center).to_bits()).unwrap_or(center);
        let tree = Tree::new(Direction::Forth, start.patches(), Aim { target, center, radius });
        let probe = Probe {
            tree,
            target,
            steps: 0,
            nearest: start.choices[0].0,
            fruitless: 0,
            has_met: false,
        };
        let (aim, is_known) =
            (Aim { target: center, center, radius }, self.settled_start().is_some());
        match &mut self.tree {
            Some(_) if is_known => {}
            Some(tree) => tree.turn_to(aim),
            None => {
                self.tree = Some(Tree::new(
                    Direction::Back,
                    self.goals().iter().flat_map(End::patches),
                    aim,
                ))
            }
        }
        Phase::Coarse(probe.into())
    }

    fn settled_start(&self) -> Option<IVec3> {
        self.start()
            .patches()
            .find(|&patch| self.tree.as_ref().is_some_and(|tree| tree.has_settled(patch)))
    }

    fn search(&mut self) -> Sliced<Phase> {
        loop {
            if let Some(patch) = self.settled_start() {
                return Ok(self.follow(patch));
            }
            let (Some(tree), Phase::Coarse(probe)) = (&mut self.tree, &mut self.phase) else {
                unreachable!("it has begun")
            };
            let is_full = tree.len() + probe.tree.len() >= MAX_PATCHES;
            let is_lost = tree.is_spent() || is_full;
            if !probe.has_met && probe.tree.is_spent()
                || is_lost && (probe.fruitless >= PATIENCE || probe.tree.is_spent())
            {
                let is_sure = tree.is_spent() || !probe.has_met && probe.tree.is_spent();
                return self.fall_short(if is_sure { Reach::Unreachable } else { Reach::Unknown });
            }
            let is_probes_turn =
                !probe.has_met && probe.steps >= PROBE_DELAY && probe.steps % PROBE_PACE == 0;
            if is_lost || is_probes_turn {
                probe.advance(&mut self.map, tree)?;
            } else {
                tree.advance(&mut self.map)?;
            }
            probe.steps += 1;
            self.map.tidy();
        }
    }

    /// Along the tree from one of the start's patches.
    fn follow(&self, first: IVec3) -> Phase {
        let mut chain = self.tree.as_ref().map_or(Vec::new(), |tree| tree.way_to_root(first));
        let start = self.start().node_in(first).expect("it is one of its patches");
        let join = (FIRST_JOIN..chain.len())
            .find_map(|index| Some((index, *self.joins.get(&chain[index])?)));
        let (goal, ending) = match join {
            Some((index, (way, place))) => {
                chain.truncate(index + 1);
                (self.ways[way].0[place], Ending::Join(way, place))
            }
            None => {
                let root = chain[chain.len() - 1];
                let goals = self
                    .goals()
                    .iter()
                    .enumerate()
                    .filter_map(|(number, goal)| Some((goal.node_in(root)?, number)));
                let before = chain
                    .get(chain.len().wrapping_sub(2))
                    .map_or(start.place, |patch| patch.as_dvec3());
                let nearest = goals.min_by_key(|(node, _)| node.place.distance(before).to_bits());
                nearest.map(|(node, number)| (node, Ending::Goal(number))).expect("roots are goals")
            }
        };
        Phase::Fine(Trail::new(start, chain, goal.point).into(), ending)
    }

    /// To the nearest place that the probe has reached.
    fn fall_short(&mut self, reach: Reach) -> Sliced<Phase> {
        let Phase::Coarse(probe) = &self.phase else { unreachable!("it has begun") };
        let (mut chain, mut nearest) =
            (probe.tree.way_to_root(probe.nearest), self.map.node(probe.nearest)?);
        for (_, node) in nodes_within(&mut self.map, nearest.place, BRICK_EDGE.into())? {
            let is_nearer =
                node.place.distance(probe.target) < nearest.place.distance(probe.target);
            if is_nearer && self.map.patch_of(node.point)? == Some(probe.nearest) {
                nearest = node;
            }
        }
        chain.reverse();
        let start = self.start().node_in(chain[0]).expect("roots are starts");
        Ok(Phase::Fine(Trail::new(start, chain, nearest.point).into(), Ending::Short(reach)))
    }

    /// It never pauses, since the way has been taken from its trail.
    fn with_ending(&mut self, mut way: Vec<Node>, ending: Ending) -> Phase {
        let budget = self.map.surfaces.budget.take();
        let (own, goal) = match ending {
            Ending::Goal(goal) => (way.len(), Ok(goal)),
            Ending::Join(earlier, place) => {
                let (own, (rest, goal)) = (way.len(), &self.ways[earlier]);
                way.extend(&rest[place + 1..]);
                (own, Ok(*goal))
            }
            Ending::Short(reach) => (0, Err(reach)),
        };
        if let Some(goal) = goal.ok().filter(|_| self.paths.len() + 1 < self.query.from.len()) {
            for (place, node) in way[..own].iter().enumerate().step_by(2) {
                let patch = unpaused(self.map.patch_of(node.point)).expect("it is a node");
                self.joins.entry(patch).or_insert((self.ways.len(), place));
            }
            self.ways.push((way.clone(), goal));
        }
        let (start, goals) = (&self.ends[self.paths.len()], &self.ends[self.query.from.len()..]);
        let first = unpaused(self.map.exact_end(start, way[0], Direction::Forth));
        let last = goal.ok().and_then(|goal| {
            unpaused(self.map.exact_end(&goals[goal], way[way.len() - 1], Direction::Back))
        });
        self.map.surfaces.budget = budget;
        let way = first.into_iter().chain(way).chain(last).collect();
        Phase::Smoothing(Smoothing::new(way), goal.err().unwrap_or(Reach::Found))
    }
}

impl Probe {
    fn advance(&mut self, map: &mut Map, other: &Tree) -> Sliced<()> {
        let Some(patch) = self.tree.advance(map)? else { return Ok(()) };
        let distance = |patch: IVec3| patch.as_dvec3().distance(self.target);
        self.fruitless += 1;
        if distance(patch) < distance(self.nearest) {
            (self.nearest, self.fruitless) = (patch, 0);
        }
        self.has_met |= other.has_settled(patch);
        Ok(())
    }
}
