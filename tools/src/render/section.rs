//! An upright cut through the spine, with the route and the passages projected onto it.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, Vec3};
use rayon::prelude::*;
use speleo::{InputError, Sample, Snapshot};

use super::palette::{Palette, rgb};
use super::picture::Picture;

/// The least width of the cut, in metres.
const MIN_WIDTH: f64 = 240.0;
/// The picture is at most this many times as tall as it is wide.
const MAX_ASPECT: f64 = 1.6;
const AIR: Vec3 = Vec3::splat(0.006);
/// Rows are sampled this many at a time, column by column, so that neighbours share work.
const BAND: usize = 16;

pub fn draw(
    snapshot: &Snapshot,
    slots: RangeInclusive<usize>,
    width: usize,
) -> anyhow::Result<Picture> {
    let plan = snapshot.plan();
    let (top, bottom) =
        (plan.stratum(*slots.start()).top + 8.0, plan.stratum(*slots.end()).bottom - 8.0);
    let per_metre = width as f64 / MIN_WIDTH.max((top - bottom) / MAX_ASPECT);
    let height = (((top - bottom) * per_metre) as usize).max(1);
    let passage =
        plan.passages().find(|passage| passage.slot >= *slots.start()).or(plan.passages().last());
    let along = passage.map_or(DVec3::X, |passage| {
        DVec3::from(passage.departure()).with_z(0.0).normalize_or(DVec3::X)
    });
    let point = |x: usize, y: usize| {
        (along * (x as f64 + 0.5 - width as f64 / 2.0) / per_metre)
            .with_z(top - (y as f64 + 0.5) / per_metre)
    };

    let palette = Palette::new(plan);
    let color = |sample: &Sample, z: f64| {
        let rock = palette
            .rock(plan.rocks().iter().position(|name| *name == sample.material).unwrap_or(0));
        let stratum = plan
            .strata_between(z, z)
            .next()
            .filter(|stratum| stratum.water_height().is_some_and(|water| z < water));
        let open = stratum.map_or(AIR, |stratum| rgb(stratum.def.water.color) * 2.5);
        // Rock darkens with depth, and its edge is smoothed over a pixel.
        (rock * (1.0 + 0.13 * sample.density.min(0.0) as f32))
            .lerp(open, (0.5 + sample.density * per_metre).clamp(0.0, 1.0) as f32)
    };
    let mut pixels = vec![Vec3::ZERO; width * height];
    pixels.par_chunks_mut(BAND * width).enumerate().try_for_each(|(band, pixels)| {
        let rows = pixels.len() / width;
        let points: Vec<[f64; 3]> =
            (0..pixels.len()).map(|at| point(at / rows, band * BAND + at % rows).into()).collect();
        for (at, sample) in snapshot.sample(&points)?.iter().enumerate() {
            pixels[at / rows + at % rows * width] = color(sample, points[at][2]);
        }
        Ok::<(), InputError>(())
    })?;
    let mut picture = Picture::new(width, pixels);
    picture.annotate(snapshot, per_metre, |point| {
        Some(DVec2::new(
            point.dot(along) * per_metre + width as f64 / 2.0,
            (top - point.z) * per_metre,
        ))
    });
    Ok(picture)
}
