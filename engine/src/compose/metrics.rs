//! What is measured in a stratum.

use glam::{DVec3, IVec3};

use super::samples::Samples;
use crate::generate::spec::Walker;
use crate::schema::reflect::table;

table! {
    /// A stratum in numbers, each rounded to four decimals.
    pub struct Metrics {
        /// The share of its volume that is air.
        air_fraction: f64 = 0.0, in 0..=1;
        /// The separate pieces of that air.
        air_components: u32 = 0, in 0..=100_000_000;
        /// The largest piece's share of all air.
        largest_share: f64 = 0.0, in 0..=1;
        /// The share of floors that are level and high enough for the walker.
        walkable_share: f64 = 0.0, in 0..=1;
        /// The median width of open space along X and Y, in metres.
        feature_size: f64 = 0.0, in 0..=16384;
        /// The median height of air above a floor, in metres.
        headroom: f64 = 0.0, in 0..=4096;
    }
}

impl Metrics {
    /// `pieces` has the number of points in each piece of air.
    pub(super) fn of(samples: &Samples, pieces: &[usize], walker: &Walker) -> Self {
        let air = pieces.iter().sum();
        let floors = runs(samples, IVec3::Z);
        let least_rise = libm::cos(walker.slope.to_radians());
        let walkable = floors.iter().filter(|&&(floor, height)| {
            height >= walker.height.metres() && floor_normal(samples, floor).z >= least_rise
        });
        let widths = [IVec3::X, IVec3::Y].into_iter().flat_map(|axis| runs(samples, axis));
        Self {
            air_fraction: share(air, samples.densities.len()),
            air_components: pieces.len() as u32,
            largest_share: share(pieces.iter().copied().max().unwrap_or(0), air),
            walkable_share: share(walkable.count(), floors.len()),
            feature_size: median(widths.map(|(_, width)| width).collect()),
            headroom: median(floors.iter().map(|&(_, height)| height).collect()),
        }
    }

    /// Each metric on a scale from 0 to 1, on which small sizes and counts are told apart best.
    pub(super) fn profile(&self) -> [f64; 6] {
        let squash = |value: f64, middle: f64| value / (value + middle);
        [
            self.air_fraction,
            squash(self.air_components.into(), 32.0),
            self.largest_share,
            self.walkable_share,
            squash(self.feature_size, 16.0),
            squash(self.headroom, 16.0),
        ]
    }
}

/// Each unbroken line of air along an axis: its first point, and its length in metres.
fn runs(samples: &Samples, axis: IVec3) -> Vec<(IVec3, f64)> {
    // How far the surface is from a point in air toward one in rock, in steps.
    let overshoot = |air: IVec3, rock: IVec3| {
        samples.density(air) / (samples.density(air) - samples.density(rock))
    };
    let firsts = samples.points().filter(|&at| samples.is_air(at) && !samples.is_air(at - axis));
    let measured = firsts.map(|first| {
        let steps = (1..).take_while(|&steps| samples.is_air(first + axis * steps)).count() as i32;
        let last = first + axis * steps;
        let ends = overshoot(first, first - axis) + overshoot(last, last + axis);
        (first, (f64::from(steps) + ends) * samples.step)
    });
    measured.collect()
}

/// The direction out of the rock, between a point in air and the one below it.
fn floor_normal(samples: &Samples, above: IVec3) -> DVec3 {
    let below = above - IVec3::Z;
    let slope = |axis: IVec3| {
        let across = |point: IVec3| {
            let [back, ahead] = [-axis, axis]
                .map(|way| if samples.index(above + way).is_some() { point + way } else { point });
            let steps = f64::from((ahead - back).dot(axis).max(1));
            (samples.density(ahead) - samples.density(back)) / steps
        };
        (across(above) + across(below)) / 2.0
    };
    let rise = samples.density(above) - samples.density(below);
    DVec3::new(slope(IVec3::X), slope(IVec3::Y), rise).normalize()
}

fn share(part: usize, whole: usize) -> f64 {
    rounded(part as f64 / whole.max(1) as f64)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().map_or(0.0, rounded)
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}
