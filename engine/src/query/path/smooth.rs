//! Turns a way along the lattice into a line that a mover can be steered along.

use ahash::AHashMap;
use glam::{DVec3, IVec3, Vec3Swizzles};

use super::Gait;
use super::ends::End;
use super::map::{Direction, Map, Node};
use crate::lattice::grid::VoxelBox;
use crate::query::surface::{Crossing, STEPS, Sliced};

/// The most nodes that one straight stretch stands for.
const MAX_STRETCH: usize = 128;
/// A crawler's place begins as the mean of its node and so many on each side.
const BLUR: usize = 2;
/// The most times that it is then pushed off the rock.
const MAX_PUSHES: usize = 4;
/// The clearance of two of its places covers what lies between them, up to so many voxels apart.
const MAX_GAP: f64 = 1.5;

/// A line in the making, in voxels.
pub(super) struct Smoothing {
    /// The way. A walker's or a flier's ends may be off the lattice.
    way: Vec<Node>,
    done: usize,
    places: Vec<DVec3>,
}

/// Crawlers' places by the sum of the points that they began as the mean of, and the count of those. A
/// swarm's paths share most of them.
pub(super) type CrawlPlaces = AHashMap<(IVec3, IVec3, usize), DVec3>;

impl Smoothing {
    pub fn new(way: Vec<Node>) -> Self {
        Self { way, done: 0, places: Vec::new() }
    }

    pub fn finish(&mut self, map: &mut Map, known: &mut CrawlPlaces) -> Sliced<Vec<DVec3>> {
        if map.size.gait == Gait::Crawl {
            while self.done < self.way.len() {
                let place = self.crawl_place(map, known, self.done)?;
                // Places spread apart around an edge, where the line between them would cut it.
                if let Some(last) = self.places.last().filter(|last| last.distance(place) > MAX_GAP)
                {
                    let node = self.way[self.done];
                    let middle = touching(map, node.point, [last.midpoint(place) - node.place; 2])?;
                    self.places.extend(middle.map(|offset| node.place + offset));
                }
                self.places.push(place);
                self.done += 1;
            }
        } else {
            if self.places.is_empty() {
                self.places.push(self.way[0].place);
            }
            while self.done + 1 < self.way.len() {
                self.add_stretch(map)?;
            }
        }
        Ok(std::mem::take(&mut self.places))
    }

    /// Goes straight to about the furthest node that it can, or else to the next along the lattice.
    fn add_stretch(&mut self, map: &mut Map) -> Sliced<()> {
        map.surfaces.spend(30)?;
        let (from, rest) = (self.way[self.done], &self.way[self.done + 1..]);
        let (mut best, mut trial) = (Vec::new(), Vec::new());
        // Stretches of up to `clear` nodes have been found clear, and one of `barred` has not.
        let (mut clear, mut barred) = (0, rest.len().min(MAX_STRETCH) + 1);
        let mut length = barred - 1;
        while clear + 1 < barred {
            trial.clear();
            if map.go_straight(from.place, rest[length - 1].place, &mut trial)? {
                (clear, best, trial) = (length, trial, best);
            } else {
                barred = length;
            }
            length = clear.midpoint(barred);
        }
        if clear == 0 {
            clear = 1;
            match map.size.gait {
                Gait::Walk => add_stride(map, from, rest[0], &mut best)?,
                _ => best.push(rest[0].place),
            }
        }
        self.places.append(&mut best);
        self.done += clear;
        Ok(())
    }

    fn crawl_place(&self, map: &mut Map, known: &mut CrawlPlaces, index: usize) -> Sliced<DVec3> {
        let (node, blur) = (self.way[index], BLUR.min(index).min(self.way.len() - 1 - index));
        let around = &self.way[index - blur..=index + blur];
        let sum: IVec3 = around.iter().map(|other| other.point - node.point).sum();
        if let Some(&place) = known.get(&(node.point, sum, blur)) {
            return Ok(place);
        }
        map.surfaces.spend(2)?;
        let mean = sum.as_dvec3() / around.len() as f64;
        let offset = touching(map, node.point, [mean, DVec3::ZERO])?.unwrap_or_default();
        Ok(*known.entry((node.point, sum, blur)).or_insert(node.place + offset))
    }
}

/// Where a ball touches the rock and is clear of it, near the first guess that leads to such a place. All
/// are in voxels from a node.
fn touching(map: &mut Map, node: IVec3, guesses: [DVec3; 2]) -> Sliced<Option<DVec3>> {
    /// A place stays within this many voxels of its node, and the node is as near to a barred one.
    const SLACK: f64 = 2.2;
    /// The voxels that it keeps clear beyond its radius, since triangles cut across creases.
    const SPARE: f32 = 0.2;
    let body = map.legs.body.grown(SPARE);
    let reach = f64::from(body.reach) + SLACK;
    let around = VoxelBox::around(node, reach as i32 + 1);
    map.surfaces.gather(around)?;
    let (mut found, mut count) = (Vec::new(), 0);
    let limit = (reach * f64::from(STEPS)) as i64;
    map.surfaces.each_run_near(around, |crossings, first| {
        found.resize(count + crossings.len(), (IVec3::ZERO, Crossing::default()));
        // Most are too far, and a branch could not foretell which.
        for &crossing in crossings {
            found[count] = (crossing.steps(first - node), crossing);
            count += usize::from(found[count].0.as_i64vec3().length_squared() <= limit * limit);
        }
    });
    let in_voxels = |&(steps, own): &(IVec3, _)| (steps.as_dvec3() / f64::from(STEPS), own);
    let near: Vec<(DVec3, Crossing)> = found[..count].iter().map(in_voxels).collect();
    let settle = |mut place: DVec3| {
        let &(vertex, nearest) =
            near.iter().min_by_key(|(vertex, _)| vertex.distance_squared(place).to_bits())?;
        let normal = nearest.normal().as_dvec3();
        let aside = (place - vertex).reject_from(normal).clamp_length_max(1.0);
        place = vertex + aside + normal * f64::from(body.radius);
        for _ in 0..MAX_PUSHES {
            let overlaps = near
                .iter()
                .filter_map(|&(vertex, own)| Some((body.overlap(place - vertex, own)?, own)));
            let Some((depth, deepest)) = overlaps.max_by_key(|(depth, _)| depth.to_bits()) else {
                let touches =
                    |(vertex, _): &(DVec3, _)| vertex.distance(place) <= f64::from(body.reach);
                return (place.length() <= SLACK && near.iter().any(touches)).then_some(place);
            };
            place += deepest.normal().as_dvec3() * (depth + 0.02);
        }
        None
    };
    // As far toward the nearest vertex as is surely clear of them all.
    let approach = || {
        let toward = near.iter().map(|(vertex, _)| *vertex - guesses[1]);
        let toward = toward.min_by_key(|toward| toward.length_squared().to_bits())?;
        let room = toward.length() - f64::from(body.reach);
        (room > 0.0).then(|| guesses[1] + toward.clamp_length_max(room))
    };
    Ok(guesses.into_iter().find_map(settle).or_else(approach))
}

/// Adds a walker's places after one foothold up to the next, over the stands between them.
fn add_stride(map: &mut Map, from: Node, to: Node, places: &mut Vec<DVec3>) -> Sliced<()> {
    let (span, mut last) = (to.point.xy() - from.point.xy(), from.place);
    for column in
        (1..=span.abs().max_element()).map(|index| from.point.xy() + span.signum() * index)
    {
        let (stands, base) = map.stands(column, from.point)?;
        let voxels = |steps: i32| f64::from(base) + f64::from(steps) / f64::from(STEPS);
        let rests = stands
            .iter()
            .filter(|stand| voxels(stand.top) >= last.z)
            .map(|stand| voxels(stand.rest));
        let rest = rests.min_by_key(|rest| (rest - last.z).abs().to_bits()).unwrap_or(last.z);
        let next = if column == to.point.xy() { to.place } else { column.as_dvec2().extend(rest) };
        // It rises before it goes on, and goes on before it falls.
        if (next.z - last.z).abs() > 1.5 {
            places.push(if next.z > last.z { last.with_z(next.z) } else { next.with_z(last.z) });
        }
        places.push(next);
        last = next;
    }
    if last != to.place {
        places.push(to.place);
    }
    Ok(())
}

impl Map {
    /// A node at the very place that was asked for, if the mover can go straight from there to `node`, or
    /// else back. A crawler keeps to the lattice.
    pub(super) fn exact_end(
        &mut self,
        end: &End,
        node: Node,
        direction: Direction,
    ) -> Sliced<Option<Node>> {
        let (place, nearest) = (end.place, end.choices[0].1);
        let place = match self.size.gait {
            Gait::Walk => {
                let footing = self
                    .footing(place.with_z(node.place.z))?
                    .filter(|footing| footing.is_foothold());
                footing.map(|footing| place.with_z(footing.height))
            }
            Gait::Fly => self.can_hover(place)?.then_some(place),
            Gait::Crawl => {
                let mut moves = Vec::new();
                self.moves(node.point, &mut moves)?;
                return Ok(moves.into_iter().find(|next| next.point == nearest.point));
            }
        };
        let Some(place) = place.filter(|&place| place != node.place) else { return Ok(None) };
        let [from, to] =
            if direction == Direction::Forth { [place, node.place] } else { [node.place, place] };
        let is_clear = self.go_straight(from, to, &mut Vec::new())?;
        Ok(is_clear.then_some(Node { place, ..node }))
    }

    fn go_straight(&mut self, from: DVec3, to: DVec3, places: &mut Vec<DVec3>) -> Sliced<bool> {
        match self.size.gait {
            Gait::Walk => self.walk_straight(from, to, places),
            _ => self.fly_straight(from, to, places),
        }
    }
}
