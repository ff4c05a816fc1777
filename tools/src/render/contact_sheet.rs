//! A labelled view of each stratum of a season, in rows.

use glam::Vec3;
use rayon::prelude::*;
use speleo::{Config, Snapshot};
use speleo_engine::compose::SeasonSlot;

use super::marks::{GLYPH, glyphs};
use super::picture::Picture;
use super::{camera, view};
use crate::console::progress;

/// Sizes are in pixels.
const VIEW: (usize, usize) = (384, 216);
const MARGIN: usize = 6;
const LINE: usize = 12;
const CELL: (usize, usize) = (VIEW.0 + MARGIN, VIEW.1 + 2 * LINE + 2 * MARGIN);
const PAPER: Vec3 = Vec3::splat(0.004);
const INKS: [Vec3; 2] = [Vec3::splat(0.9), Vec3::splat(0.35)];

pub fn draw(snapshot: &Snapshot, slots: &[SeasonSlot]) -> anyhow::Result<Picture> {
    let bar = progress(slots.len() as u64, "strata drawn");
    let mut config = Config::default();
    (config.threads, config.simd) = (1, snapshot.instruction_set());
    let views = (0..slots.len()).into_par_iter().map(|slot| {
        let camera = camera::choose(snapshot, snapshot.plan().stratum(slot), None, None);
        let world = speleo::World::new(snapshot.plan().spec().clone(), config.clone())?;
        view::draw(snapshot, &camera, world, VIEW.0).inspect(|_| bar.inc(1))
    });
    let views: Vec<Picture> = views.collect::<anyhow::Result<_>>()?;
    let labels: Vec<_> = slots.iter().enumerate().map(|(index, slot)| label(index, slot)).collect();

    let columns = (slots.len() as f64).sqrt().ceil() as usize;
    let (width, height) =
        (columns * CELL.0 + MARGIN, slots.len().div_ceil(columns) * CELL.1 + MARGIN);
    let color = |x: usize, y: usize| {
        let (x, y) = (x.checked_sub(MARGIN)?, y.checked_sub(MARGIN)?);
        let slot = x / CELL.0 + y / CELL.1 * columns;
        let (view, x, y) =
            (views.get(slot).filter(|_| x % CELL.0 < VIEW.0)?, x % CELL.0, y % CELL.1);
        if y < VIEW.1 {
            return Some(view.at(x, y));
        }
        let y = y.checked_sub(VIEW.1 + MARGIN)?;
        let row = labels[slot].get(y / LINE)?.get(x / GLYPH)?.get(y % LINE)?;
        (row >> (x % GLYPH) & 1 == 1).then(|| INKS[y / LINE])
    };
    Ok(Picture::from_fn(width, height, |x, y| color(x, y).unwrap_or(PAPER)))
}

/// Two lines of glyphs.
fn label(index: usize, slot: &SeasonSlot) -> [Vec<[u8; GLYPH]>; 2] {
    let (def, air) = (&slot.stratum, slot.metrics.air_fraction * 100.0);
    let lines = [
        format!("{index} {} ({}{})", def.name, slot.reason, if slot.boss { ", boss" } else { "" }),
        format!("{}, {:.0} m, {air:.0}% air", def.archetype.name(), def.height.metres()),
    ];
    lines.map(|line| glyphs(&line))
}
