//! A stratum's highest floors, seen from above.

use glam::{DVec2, DVec3, Vec3};
use speleo::{Snapshot, Stratum};
use speleo_engine::Tolerance;

use super::lakes::Lakes;
use super::picture::Picture;
use super::raster::Raster;
use crate::export::build_meshes;
use crate::palette::{BLANK, Palette, lifted, liquid};

/// The plan reaches this many voxels from its centre.
const HALF_WIDTH: f64 = 448.0;
/// Rows run against Y.
const FLIP: DVec2 = DVec2::new(1.0, -1.0);
/// A taller stratum is drawn at a coarser level, to stay within about this many tiles.
const MAX_TILES: u64 = 3000;

pub fn draw(
    snapshot: &Snapshot,
    stratum: Stratum<'_>,
    center: DVec2,
    tolerance: Tolerance,
    width: usize,
) -> anyhow::Result<Picture> {
    let (scale, half) = (snapshot.scale(), (HALF_WIDTH * snapshot.scale().voxel_size()).max(112.0));
    let corners = [(center - half).extend(stratum.bottom), (center + half).extend(stratum.top)];
    let corners = corners.map(super::within_world);
    let tiles = |level: u8| scale.tiles_over(corners[0].into(), corners[1].into(), level);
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
        inside.contains(&point.z).then(|| ((point.truncate() - center) * FLIP + half) * per_metre)
    };
    let project = |point: DVec3| {
        let height = (point.z - stratum.bottom) as f32;
        pixel(point)
            .filter(|_| point.z < stratum.top - seal.max(0.5))
            .map(|pixel| (pixel * 2.0).as_vec2().extend(height))
    };
    let raster =
        Raster::new((2 * width, 2 * width), &meshes, &Palette::new(snapshot.plan()), project);

    let (height, lakes) =
        ((stratum.top - stratum.bottom) as f32, Lakes::within(snapshot, corners)?);
    let shade = |x: usize, y: usize| {
        let floor = raster.at(x as isize, y as isize);
        if floor.nearness.is_infinite() {
            return BLANK;
        }
        let light = 0.25 + floor.normal.dot(Vec3::new(-0.5, 0.5, 0.707)).max(0.0);
        let color = lifted(floor.color * light * (0.25 + 1.25 * floor.nearness / height));
        let place = center + (DVec2::new(x as f64, y as f64) / (2.0 * per_metre) - half) * FLIP;
        let point = place.extend(stratum.bottom + f64::from(floor.nearness));
        let plane = stratum.water_height().filter(|&level| point.z < level);
        let lake = lakes.over(point).map(|lake| (lake.height, lake.def.color));
        lake.or(plane.map(|level| (level, stratum.def.water.color))).map_or(
            color,
            |(level, water)| {
                let depth = (level - point.z) as f32;
                color.lerp(liquid(water), 0.45 + 0.3 * (depth / height).sqrt())
            },
        )
    };
    let mut picture = Picture::from_fn(2 * width, 2 * width, shade).halved();
    let props = super::props_in(snapshot, [corners]);
    picture.annotate(snapshot, &props, per_metre, pixel);
    Ok(picture)
}
