//! An upright cut through the spine or a point, with the route and the passages projected onto it.

use std::ops::RangeInclusive;

use glam::{DVec2, DVec3, Vec3};
use rayon::prelude::*;
use speleo::{InputError, Sample, Snapshot};

use super::picture::Picture;
use crate::palette::{BLANK, Palette, lifted, liquid};

/// The least width of the cut, in metres.
const MIN_WIDTH: f64 = 240.0;
/// The picture is at most this many times as tall as it is wide.
const MAX_ASPECT: f64 = 1.6;
/// Props are marked within this many metres of the cut.
const PROP_REACH: f64 = 2.0;
/// Rows are sampled this many at a time, column by column, so that neighbours share work.
const BAND: usize = 16;

/// `center` is level with Z = 0. Away from the spine, the cut runs through both.
pub fn draw(
    snapshot: &Snapshot,
    slots: RangeInclusive<usize>,
    center: DVec3,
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
    let along = center.normalize_or(along);
    let point = |x: usize, y: usize| {
        let place = center + along * (x as f64 + 0.5 - width as f64 / 2.0) / per_metre;
        super::within_world(place.with_z(top - (y as f64 + 0.5) / per_metre))
    };

    let palette = Palette::new(plan);
    let color = |sample: &Sample, at: [f64; 3]| {
        let rock = palette
            .rock(plan.rocks().iter().position(|name| *name == sample.material).unwrap_or(0));
        let is_near_air = sample.density * per_metre > -0.5;
        let water = is_near_air.then(|| snapshot.place(at).ok()??.water).flatten();
        let open = water.filter(|water| water.submerged).map_or(BLANK, |water| liquid(water.color));
        // Rock darkens with depth, and its edge is smoothed over a pixel.
        lifted(rock * (1.0 + 0.13 * sample.density.min(0.0) as f32))
            .lerp(open, (0.5 + sample.density * per_metre).clamp(0.0, 1.0) as f32)
    };
    let mut pixels = vec![Vec3::ZERO; width * height];
    pixels.par_chunks_mut(BAND * width).enumerate().try_for_each(|(band, pixels)| {
        let rows = pixels.len() / width;
        let points: Vec<[f64; 3]> =
            (0..pixels.len()).map(|at| point(at / rows, band * BAND + at % rows).into()).collect();
        for (at, sample) in snapshot.sample(&points)?.iter().enumerate() {
            pixels[at / rows + at % rows * width] = color(sample, points[at]);
        }
        Ok::<(), InputError>(())
    })?;
    let mut picture = Picture::new(width, pixels);
    let strip = (0..width).step_by((PROP_REACH * per_metre).ceil() as usize).map(|x| {
        [point(x, height) - PROP_REACH, point(x, 0) + PROP_REACH].map(super::within_world)
    });
    let mut props = super::props_in(snapshot, strip);
    props.retain(|prop| (DVec3::from(prop.position) - center).cross(along).z.abs() < PROP_REACH);
    picture.annotate(snapshot, &props, per_metre, |point| {
        let x = (point - center).dot(along) * per_metre + width as f64 / 2.0;
        Some(DVec2::new(x, (top - point.z) * per_metre))
    });
    Ok(picture)
}
