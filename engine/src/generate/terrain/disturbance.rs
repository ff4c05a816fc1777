//! Chasms, bridges and ridges, laid over any archetype.

use glam::DVec3;

use crate::density::noise::{Roughness, RoughnessCursor};
use crate::density::shape::{Blending, Path, Room, Union};
use crate::density::{Bend, BendCursor, Domain, Region, Value, lesser};
use crate::generate::setting::Setting;
use crate::generate::spec::Disturbances;
use crate::generate::terrain::Terrain;
use crate::lattice::grid::REACH;
use crate::schema::noise;

/// The rounding where a disturbance meets the terrain, in metres.
const BLEND: f32 = 1.5;
const ROUGHNESS: f32 = 0.7;
/// Bridges and ridges have this share of that, so that thin ones stay whole.
const CALM: f32 = 0.5;

pub(super) struct DisturbancePatch {
    chasms: Union,
    rock: [Union; 2],
    /// The lowest and highest Z that they change.
    limits: [f64; 2],
    bend: BendCursor,
    walls: RoughnessCursor,
}

impl DisturbancePatch {
    /// `None` if none reaches the region.
    pub fn new(setting: &Setting, terrain: &dyn Terrain, region: &Region) -> Option<Self> {
        let Disturbances { chasm, bridge, ridge, margin } = &setting.def().disturbances;
        let [low, high] = [setting.floor() + margin.metres(), setting.roof() - margin.metres()];
        if setting.def().disturbances.are_off() || low >= high {
            return None;
        }
        let dice = setting.dice.of("disturbances");
        let bend = Bend::new(dice, setting.scale, &noise(2.5, 13), &noise(1.2, 9), 1.5);
        let air = Blending {
            blend: 1.0,
            roughness: ROUGHNESS,
            warp: bend.limits(),
            reach: REACH + BLEND + 0.1,
        };
        let rock = Blending { roughness: ROUGHNESS * CALM, ..air };

        let (spacing, radius) = (chasm.spacing.metres(), chasm.radius.metres());
        let chasms = setting.scatter(
            "chasms",
            region,
            (spacing, chasm.density, spacing + 2.0 * radius),
            air,
            |dice, place, set| {
                let half = DVec3::new(
                    spacing * dice.of("length").between(0.35, 0.6),
                    radius,
                    (high - low) / 2.0,
                );
                let core = DVec3::Z * half.z * 0.55;
                set.add(
                    place.extend(low),
                    Room::new(dice.of("heading").heading(), core, half - core, half.z),
                );
            },
        );

        let (spacing, radius) = (bridge.spacing.metres(), bridge.radius.metres());
        let bridges = setting.scatter(
            "bridges",
            region,
            (spacing, bridge.density, spacing + 2.0 * radius),
            rock,
            |dice, place, set| {
                let half =
                    dice.of("heading").heading() * spacing * dice.of("length").between(0.25, 0.4);
                let z = low + (high - low) * dice.of("height").between(0.3, 0.6);
                let point = |(along, drop, girth): (f64, f64, f64)| {
                    ((place + half * along).extend((z - drop).max(low)), radius * girth)
                };
                let sag = 0.3 * half.length();
                let profile = [
                    (-1.4, f64::MAX, 2.0),
                    (-1.2, 2.0 * sag, 1.5),
                    (-0.9, 0.4 * sag, 1.2),
                    (-0.5, 0.0, 1.0),
                ];
                let points = profile.into_iter().chain(
                    profile.into_iter().rev().map(|(along, drop, girth)| (-along, drop, girth)),
                );
                Path { points: points.map(point).collect() }.add_tubes_to(set);
            },
        );

        let (spacing, height) = (ridge.spacing.metres(), ridge.height.metres());
        let grid = (spacing, if height > 0.0 { ridge.density } else { 0.0 }, 1.5 * spacing);
        let ridges = setting.scatter("ridges", region, grid, rock, |dice, place, set| {
            let root = (terrain.footing(place.extend(low)).z - low).max(0.0);
            let radii = DVec3::new(
                spacing * dice.of("length").between(0.25, 0.45),
                ridge.thickness.metres() / 2.0,
                height,
            );
            let blade =
                Room::new(dice.of("heading").heading(), DVec3::Z * root / 2.0, radii, root / 2.0);
            set.add(place.extend(low), blade);
        });

        let is_near = [&chasms, &bridges, &ridges].iter().any(|union| !union.is_empty());
        let walls =
            || Roughness::plain(dice.of("walls"), setting.scale, &noise(ROUGHNESS, 3.5), 0.7);
        is_near.then(|| Self {
            chasms,
            rock: [bridges, ridges],
            limits: [low, high],
            bend: bend.cursor(),
            walls: walls().cursor(),
        })
    }

    /// `terrain` and the result are within ±[`REACH`].
    #[inline(always)]
    pub fn apply<D: Domain>(&mut self, at: &D, terrain: D::Value) -> D::Value {
        if !at.reaches(&self.chasms) && !at.reaches(&self.rock[0]) && !at.reaches(&self.rock[1]) {
            return terrain;
        }
        // Steep, so that a shape that is cut off by the margin cannot blend across it.
        let allowed = at
            .height(self.limits[0])
            .min(-at.height(self.limits[1]))
            .rising(|inside| lesser(inside, 6.0 * inside - BLEND));
        let (mut probe, wall) = (self.bend.probe(at), at.texture(&mut self.walls));
        let mut density = terrain;
        if at.reaches(&self.chasms) {
            at.roughen(&mut probe, wall, wall);
            let chasms = at.shapes_above(&mut self.chasms, &probe, density - BLEND);
            density = density.smooth_max(chasms.min(allowed), BLEND).clamp(-REACH, REACH);
        }
        for rock in &mut self.rock {
            if at.reaches(rock) {
                at.roughen(&mut probe, wall * CALM, wall * CALM);
                let rock = at.shapes_above(rock, &probe, -density - BLEND);
                density = density.smooth_min(-rock.min(allowed), BLEND).clamp(-REACH, REACH);
            }
        }
        density
    }
}
