//! A stratum's highest floors, seen from above.

use glam::{DVec2, DVec3, Vec3};
use speleo::{Snapshot, Stratum};
use speleo_engine::Tolerance;

use super::palette::{Palette, rgb};
use super::picture::Picture;
use super::raster::Raster;
use crate::export::build_meshes;

/// The plan reaches this many voxels from the spine.
const HALF_WIDTH: f64 = 448.0;
const SOLID: Vec3 = Vec3::splat(0.006);
/// A taller stratum is drawn at a coarser level, to stay within about this many tiles.
const MAX_TILES: u64 = 3000;

pub fn draw(
    snapshot: &Snapshot,
    stratum: Stratum<'_>,
    tolerance: Tolerance,
    width: usize,
) -> anyhow::Result<Picture> {
    let (scale, half) = (snapshot.scale(), (HALF_WIDTH * snapshot.scale().voxel_size()).max(112.0));
    let tiles = |level: u8| {
        scale.tiles_over([-half, -half, stratum.bottom], [half, half, stratum.top], level)
    };
    let level = (1..scale.top_level())
        .find(|&level| tiles(level).count() <= MAX_TILES)
        .unwrap_or(scale.top_level());
    let mut meshes = Vec::new();
    build_meshes(snapshot, &tiles(level).tiles().collect::<Vec<_>>(), tolerance, |mesh| {
        meshes.push(mesh);
        Ok(())
    })?;

    let per_metre = width as f64 / (2.0 * half);
    let (seal, inside) = (stratum.def.seal.metres(), stratum.bottom..stratum.top);
    let pixel = |point: DVec3| {
        inside.contains(&point.z).then(|| DVec2::new(half + point.x, half - point.y) * per_metre)
    };
    let project = |point: DVec3| {
        let height = (point.z - stratum.bottom) as f32;
        pixel(point)
            .filter(|_| point.z < stratum.top - seal.max(0.5))
            .map(|pixel| (pixel * 2.0).as_vec2().extend(height))
    };
    let raster =
        Raster::new((2 * width, 2 * width), &meshes, &Palette::new(snapshot.plan()), project);

    let (height, water) = (
        (stratum.top - stratum.bottom) as f32,
        stratum.water_height().map(|z| (z - stratum.bottom) as f32),
    );
    let shade = |x: usize, y: usize| {
        let floor = raster.at(x as isize, y as isize);
        if floor.nearness.is_infinite() {
            return SOLID;
        }
        let light = 0.25 + floor.normal.dot(Vec3::new(-0.5, 0.5, 0.707)).max(0.0);
        let color = floor.color * light * (0.25 + 1.25 * floor.nearness / height);
        let depth = water.map_or(0.0, |water| water - floor.nearness);
        if depth > 0.0 {
            color.lerp(rgb(stratum.def.water.color) * 2.5, 0.45 + 0.3 * (depth / height).sqrt())
        } else {
            color
        }
    };
    let mut picture = Picture::from_fn(2 * width, 2 * width, shade).halved();
    picture.annotate(snapshot, per_metre, pixel);
    Ok(picture)
}
