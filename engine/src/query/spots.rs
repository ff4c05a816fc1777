//! Places on floors, walls or ceilings, spread evenly.

use glam::{DVec3, IVec3};

use super::clearance::Body;
use super::path::{Gait, Map, Mover};
use super::surface::{Crossing, unpaused};
use crate::lattice::dice::Dice;
use crate::lattice::error::InputError;
use crate::lattice::grid::{TILE_CELLS, VoxelBox, check_box};
use crate::world::snapshot::Snapshot;

const MAX_COUNT: f64 = 4096.0;
/// The most tiles of level 0 that the box may touch.
const MAX_TILES: f64 = 32_768.0;
/// The vertices that are drawn at random to choose from. Twice as many are held at a time.
const DRAWN: usize = 1 << 17;
/// Each spot is the furthest from the others among this many that fit.
const CHOICES: usize = 12;

/// A kind of surface. A floor is no steeper than the mover's `slope`, and a ceiling likewise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Facing {
    /// It faces up.
    Floor,
    /// It is neither of the others.
    Wall,
    /// It faces down.
    Ceiling,
}

/// Asks for places at which a mover fits.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpotQuery {
    /// The lowest and the highest corner of a box, in world metres.
    pub bounds: [[f64; 3]; 2],
    /// The most spots, up to 4,096.
    pub count: usize,
    /// The surface that they are on.
    pub facing: Facing,
    /// A walker on a floor must be able to stand there. Otherwise a ball of its radius must fit.
    pub mover: Mover,
    /// Another gives other spots.
    pub seed: u64,
}

/// A place on the surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spot {
    /// In world metres. It is a walker's feet; a ball's centre is its radius further along the normal.
    pub at: [f64; 3],
    /// A unit vector toward the air.
    pub normal: [f64; 3],
}

impl SpotQuery {
    /// For the world's `walker`.
    pub fn new(min: [f64; 3], max: [f64; 3], count: usize, facing: Facing) -> Self {
        Self { bounds: [min, max], count, facing, mover: Mover::walker(), seed: 0 }
    }

    /// Sets [`mover`](Self::mover).
    pub fn for_mover(self, mover: Mover) -> Self {
        Self { mover, ..self }
    }

    fn contains(&self, point: DVec3) -> bool {
        point.cmpge(self.bounds[0].into()).all() && point.cmple(self.bounds[1].into()).all()
    }
}

/// A vertex, with its tile's corner.
type Candidate = (Crossing, IVec3);

impl Snapshot {
    /// Up to `count` spots. The same query of the same world gives the same ones.
    pub fn spots(&self, query: &SpotQuery) -> Result<Vec<Spot>, InputError> {
        let [min, max] = query.bounds;
        check_box(min, max)?;
        InputError::check("`count`", query.count as f64, 0.0, MAX_COUNT)?;
        let tiles = self
            .scale()
            .enclose(DVec3::from(min) - self.scale().voxel_size(), max.into())
            .in_cubes_of(TILE_CELLS);
        let count = (tiles.max - tiles.min + 1).as_dvec3().element_product();
        InputError::check("the number of tiles that the box touches", count, 0.0, MAX_TILES)?;
        let mut map = Map::new(self, query.mover.size(self)?);
        let walks = query.mover.gait == Gait::Walk && query.facing == Facing::Floor;
        let (ball, extent) = (Body::new(map.size.radius(), 0.0, self.scale()), map.size.extent());

        let mut fitting =
            self.draw(&mut map, query, tiles, walks).into_iter().filter_map(|candidate| {
                let at = if walks {
                    feet_on(&mut map, candidate)?
                } else {
                    ball_on(&mut map, ball, candidate)?
                };
                // A ball can fit in a pocket that is too small for a path to end in.
                let is_usable = query.contains(at)
                    && (query.mover.gait == Gait::Walk || unpaused(map.has_place_near(at)));
                is_usable.then(|| Spot {
                    at: at.into(),
                    normal: candidate.0.normal().as_dvec3().normalize().into(),
                })
            });
        let (mut spots, mut passed_over) = (Vec::<Spot>::new(), Vec::new());
        while spots.len() < query.count {
            let mut choices: Vec<_> = fitting.by_ref().take(CHOICES).collect();
            choices.extend(
                passed_over.drain(passed_over.len().saturating_sub(CHOICES - choices.len())..),
            );
            let room = |choice: &Spot| {
                spots
                    .iter()
                    .map(|spot| DVec3::from(spot.at).distance_squared(choice.at.into()).to_bits())
                    .min()
            };
            let Some(best) = (0..choices.len()).max_by_key(|&index| room(&choices[index])) else {
                break;
            };
            spots.push(choices.swap_remove(best));
            passed_over.append(&mut choices);
        }
        self.check_around(query.bounds, extent).map(|()| spots)
    }

    /// Vertices of the right facing in the box, in a random order.
    fn draw(
        &self,
        map: &mut Map,
        query: &SpotQuery,
        tiles: VoxelBox,
        walks: bool,
    ) -> Vec<Candidate> {
        let slope = query.mover.slope.unwrap_or(self.plan.spec().def().walker.slope);
        let (least_up, dice) =
            (libm::cos(slope.to_radians()) as f32, Dice::new(query.seed).of("spots"));
        let (mut drawn, mut greatest) = (Vec::new(), u64::MAX);
        for index in tiles.points() {
            let (first, dice) = (index * TILE_CELLS, dice.at(index));
            for &crossing in unpaused(map.surfaces.get(index)).crossings() {
                let facing = match crossing.normal().z {
                    up if up >= least_up => Facing::Floor,
                    up if up <= -least_up => Facing::Ceiling,
                    _ => Facing::Wall,
                };
                let at =
                    (first.as_dvec3() + crossing.place(IVec3::ZERO)) * self.scale().voxel_size();
                if facing == query.facing && (!walks || crossing.axis == 2) && query.contains(at) {
                    let roll = dice.at(crossing.steps(IVec3::ZERO)).bits();
                    drawn.extend((roll < greatest).then_some((roll, (crossing, first))));
                }
            }
            if drawn.len() > 2 * DRAWN {
                greatest = drawn.select_nth_unstable_by_key(DRAWN, |drawn| drawn.0).1.0;
                drawn.truncate(DRAWN);
            }
            map.surfaces.tidy();
        }
        drawn.sort_unstable_by_key(|drawn| drawn.0);
        drawn.into_iter().map(|(_, candidate)| candidate).collect()
    }
}

/// Where a walker's feet are if it stands over a vertex, in metres.
fn feet_on(map: &mut Map, (crossing, first): Candidate) -> Option<DVec3> {
    let ground = first.as_dvec3() + crossing.place(IVec3::ZERO);
    let (lowest, radius) = (ground.z.floor() as i32, map.to_place(DVec3::ZERO).z);
    let mut place = None;
    // On the steepest floors its feet are up to about its radius above the ground.
    let heights = [lowest + 1, lowest + (2.0 * radius) as i32 + 2];
    unpaused(map.each_node(ground.truncate().as_ivec2(), heights, |node| {
        _ = place.get_or_insert(node.place)
    }));
    map.tidy();
    place.map(|place| map.to_metres(place))
}

/// A vertex in metres, if a ball that touches it is clear of the others.
fn ball_on(map: &mut Map, ball: Body, (crossing, first): Candidate) -> Option<DVec3> {
    let vertex = crossing.place(IVec3::ZERO);
    let center = vertex + crossing.normal().as_dvec3() * f64::from(ball.radius);
    let around = VoxelBox::around(first + center.round().as_ivec3(), ball.reach as i32 + 2);
    map.surfaces.tidy();
    unpaused(map.surfaces.gather(around));
    let mut is_clear = true;
    map.surfaces.each_near(around, |other, corner| {
        is_clear &= ball.overlap(center - other.place(corner - first), other).is_none()
    });
    is_clear.then(|| (first.as_dvec3() + vertex) * map.surfaces.snapshot.scale().voxel_size())
}
