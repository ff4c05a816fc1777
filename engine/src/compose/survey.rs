//! Measures a stratum, and judges whether it can be played.

use glam::{DVec3, IVec3};

use super::metrics::Metrics;
use super::samples::{GridTooLarge, Samples};
use crate::lattice::grid::VoxelBox;
use crate::world::snapshot::Snapshot;

/// A landing's air is looked for this many metres above its floor.
const CHEST: f64 = 1.5;

/// What a stratum measures in its slot.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Survey {
    /// Its numbers.
    pub metrics: Metrics,
    /// Why the composer would reject it.
    pub flaw: Option<Flaw>,
}

/// Why a stratum cannot be played.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// The keys that were rolled are each in range, but do not go together.
    #[error("invalid keys: {0}")]
    Invalid(String),
    /// Every point is rock.
    #[error("no air")]
    NoAir,
    /// Every point is air.
    #[error("no rock")]
    NoRock,
    /// The air is in small pieces.
    #[error("the largest piece of air is below `composer.min_largest_share`")]
    Fragmented,
    /// The landings are in different pieces of air.
    #[error("no air joins the arrival landing to the departure landing")]
    Disconnected,
    /// The grid does not show whether they are.
    #[error(
        "a landing is outside `composer.sample_radius`, or smaller than `composer.sample_step`"
    )]
    Unknown,
}

/// Measures the stratum in a slot by the world's `composer` keys: between its seals, before the
/// main route is cut, and without edits.
///
/// # Panics
/// If there is no such slot.
pub fn survey(snapshot: &Snapshot, slot: usize) -> Result<Survey, GridTooLarge> {
    let (samples, def) = (Samples::of(snapshot, slot)?, snapshot.plan.spec().def());
    let pieces = Pieces::of(&samples);
    let metrics = Metrics::of(&samples, &pieces.sizes, &def.walker);
    let landings = snapshot.plan.landings(slot);
    let flaw = match landings.map(|floor| pieces.near(&samples, floor + DVec3::Z * CHEST)) {
        _ if pieces.sizes.is_empty() => Some(Flaw::NoAir),
        _ if pieces.sizes[0] == samples.densities.len() => Some(Flaw::NoRock),
        _ if metrics.largest_share < def.composer.min_largest_share => Some(Flaw::Fragmented),
        [Some(arrival), Some(departure)] => (arrival != departure).then_some(Flaw::Disconnected),
        _ => Some(Flaw::Unknown),
    };
    Ok(Survey { metrics, flaw })
}

/// The connected pieces of air. Points are joined along the grid's axes only, so that air does not
/// leak through a slanted wall.
struct Pieces {
    /// For each point, its piece counted from 1, or 0 in rock.
    labels: Vec<u32>,
    /// The points in each piece.
    sizes: Vec<usize>,
}

impl Pieces {
    fn of(samples: &Samples) -> Self {
        let (mut labels, mut sizes) = (vec![0; samples.densities.len()], Vec::new());
        let mut pending = Vec::new();
        for start in samples.points() {
            let mut size = 0;
            pending.push(start);
            while let Some(point) = pending.pop() {
                let Some(index) = samples.index(point) else { continue };
                if labels[index] == 0 && samples.is_air(point) {
                    (labels[index], size) = (sizes.len() as u32 + 1, size + 1);
                    pending
                        .extend(IVec3::AXES.iter().flat_map(|&axis| [point - axis, point + axis]));
                }
            }
            sizes.extend((size > 0).then_some(size));
        }
        Self { labels, sizes }
    }

    /// The piece at the nearest corner that is air, of the cell around a place in metres.
    fn near(&self, samples: &Samples, place: DVec3) -> Option<u32> {
        let place = (place - samples.origin) / samples.step;
        let min = place.floor().as_ivec3();
        let corners = VoxelBox { min, max: min + 1 }.points().filter(|&at| samples.is_air(at));
        let distance = |corner: &IVec3| corner.as_dvec3().distance_squared(place);
        let nearest = corners.min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        Some(self.labels[samples.index(nearest)?])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::InstructionSet;
    use crate::generate::spec::{Archetype, Spec, StratumDef, Walker, WorldDef};
    use crate::schema::m;

    /// Points 2 m apart, 10 along each axis.
    fn grid(density: impl Fn(DVec3) -> f64) -> Samples {
        let size = IVec3::splat(10);
        let mut grid = Samples { origin: DVec3::ZERO, step: 2.0, size, densities: Vec::new() };
        grid.densities = grid.points().map(|at| density(at.as_dvec3() * 2.0) as f32).collect();
        grid
    }

    fn measure(samples: &Samples) -> Metrics {
        Metrics::of(samples, &Pieces::of(samples).sizes, &Walker::default())
    }

    #[test]
    fn two_level_halls_measure_as_worked_by_hand() {
        // Air from z = 1 to 7 holds three layers of points, and from 11.5 to 12.5 one.
        let halls = grid(|at| (3.0 - (at.z - 4.0).abs()).max(0.5 - (at.z - 12.0).abs()));
        let metrics = measure(&halls);
        assert_eq!((metrics.air_fraction, metrics.air_components), (0.4, 2));
        assert_eq!((metrics.largest_share, metrics.walkable_share), (0.75, 0.5));
        assert_eq!((metrics.headroom, metrics.feature_size), (6.0, 20.0));

        let pieces = Pieces::of(&halls);
        let near = |x: f64, z: f64| pieces.near(&halls, DVec3::new(x, 5.0, z));
        assert_eq!([near(1.0, 3.0), near(17.0, 7.5), near(1.0, 11.0)], [1, 1, 2].map(Some));
        assert_eq!([near(1.0, 9.0), near(21.0, 3.0)], [None; 2]);
    }

    #[test]
    fn a_floor_is_walkable_up_to_the_walkers_slope() {
        for (rise, expected) in [(0.9, 1.0), (1.1, 0.0)] {
            // Only the columns in which the ramp has both rock below and room above are kept.
            let mut ramp = grid(|at| at.z - 0.5 - rise * at.x);
            ramp.size.x = 7;
            ramp.densities.truncate(700);
            assert_eq!(measure(&ramp).walkable_share, expected, "{rise}");
        }
    }

    #[test]
    fn samples_are_the_field_but_for_the_main_route() {
        for name in Archetype::NAMES {
            let archetype = Archetype::named(name).unwrap();
            let stratum = StratumDef { name: "a".into(), archetype, ..StratumDef::default() };
            let mut world = WorldDef { strata: vec![stratum], ..WorldDef::default() };
            // Eleven voxels: neither a power of two, nor within one region. One slot has no route.
            (world.composer.sample_step, world.composer.sample_radius) = (m(2.75), m(52));
            let snapshot = Snapshot::new(Spec::new(world).unwrap(), InstructionSet::best());
            let samples = Samples::of(&snapshot, 0).unwrap();
            assert_eq!(samples.size, IVec3::new(37, 37, 22));
            for point in samples.points().step_by(97) {
                let place = samples.origin + point.as_dvec3() * samples.step;
                let expected = snapshot.sample(&[place.into()]).unwrap()[0].density;
                assert!((samples.density(point) - expected).abs() < 1e-3, "{name} at {place}");
            }
        }
    }
}
