//! Places on the surface, and the one test of whether a profile accepts one.

use glam::{DVec3, IVec2, IVec3};

use crate::generate::material::BiomePatch;
use crate::generate::plan::Role;
use crate::generate::spec::{Condition, ConditionField, Profile, Surface, WaterSide};
use crate::lattice::grid::Scale;
use crate::world::field::Generated;
use crate::world::snapshot::Snapshot;

/// Where a column meets the surface.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub position: DVec3,
    pub normal: DVec3,
    /// The lattice points on either side: in rock, and in air.
    pub voxels: [IVec3; 2],
}

impl Site {
    /// The surface between a lattice point and the one above it, whose signs differ.
    pub fn above(below: IVec3, scale: Scale, mut density: impl FnMut(IVec3) -> i16) -> Self {
        let ends = [below, below + IVec3::Z];
        let [lower, upper] = ends.map(|end| f64::from(density(end)));
        let share = lower / (lower - upper);
        let [x, y] = [IVec3::X, IVec3::Y].map(|step| {
            let [low, high] = ends
                .map(|end| (f64::from(density(end + step)) - f64::from(density(end - step))) / 2.0);
            low + (high - low) * share
        });
        Self {
            position: scale.metres(below) + DVec3::Z * (share * scale.voxel_size()),
            normal: DVec3::new(x, y, upper - lower).normalize(),
            voxels: if lower < 0.0 { ends } else { [ends[1], ends[0]] },
        }
    }

    /// The same height and normal in another column.
    pub fn moved_to(self, column: IVec2, scale: Scale) -> Self {
        let position = scale.metres(column.extend(0)).with_z(self.position.z);
        Self { position, voxels: self.voxels.map(|voxel| column.extend(voxel.z)), ..self }
    }
}

/// Finds and judges sites in one stratum.
pub(super) struct Surveyor {
    pub snapshot: Snapshot,
    pub slot: usize,
    pub generated: Generated,
    biomes: Option<BiomePatch>,
}

impl Surveyor {
    pub fn new(snapshot: &Snapshot, slot: usize) -> Self {
        Self { snapshot: snapshot.clone(), slot, generated: Generated::new(snapshot), biomes: None }
    }

    /// The first site that a profile accepts, of those just above `heights` in a column.
    pub fn find(
        &mut self,
        profile: &Profile,
        column: IVec2,
        heights: impl Iterator<Item = i32>,
    ) -> Option<Site> {
        self.first(column, heights, |this, site| this.accepts(profile, site))
    }

    /// The same for any test.
    pub fn first(
        &mut self,
        column: IVec2,
        mut heights: impl Iterator<Item = i32>,
        is_wanted: impl Fn(&mut Self, &Site) -> bool,
    ) -> Option<Site> {
        let (stratum, scale) = (self.snapshot.plan.stratum(self.slot), self.snapshot.scale());
        let [bottom, top] =
            [stratum.bottom, stratum.top].map(|z| (z / scale.voxel_size()).round() as i32);
        heights.find_map(|z| {
            let (below, generated) = (column.extend(z), &mut self.generated);
            // The top of the world is not in its first stratum.
            let crosses = (bottom..top - 1).contains(&z)
                && generated.is_rock(below) != generated.is_rock(below + IVec3::Z);
            let site = crosses.then(|| Site::above(below, scale, |voxel| generated.at(voxel)))?;
            is_wanted(self, &site).then_some(site)
        })
    }

    pub fn accepts(&mut self, profile: &Profile, site: &Site) -> bool {
        accepts_normal(profile, site.normal)
            && (profile.water == WaterSide::Any
                || self.water_side(site).is_none_or(|side| side == profile.water))
            && self.accepts_climate(profile, site.voxels[0])
    }

    /// Whether a `where`, if there is one, holds at a site.
    pub fn admits(&self, formula: Option<&str>, site: &Site) -> bool {
        self.snapshot.plan.setting(self.slot).admits(formula, site.position)
    }

    /// `None` in a dry stratum.
    fn water_side(&self, site: &Site) -> Option<WaterSide> {
        let plan = &self.snapshot.plan;
        let has_lakes = plan.has_features(self.slot, Role::Lake);
        let lake = has_lakes
            .then(|| plan.lake_at(site.voxels[1]).map_or(f64::MIN, |lake| lake.placement.origin.z));
        let height =
            plan.stratum(self.slot).water_height().into_iter().chain(lake).reduce(f64::max)?;
        Some(if site.position.z < height { WaterSide::Below } else { WaterSide::Above })
    }

    fn accepts_climate(&mut self, profile: &Profile, voxel: IVec3) -> bool {
        if profile.biome.is_none() && profile.conditions.is_empty() {
            return true;
        }
        let plan = &self.snapshot.plan;
        let biomes = self.biomes.get_or_insert_with(|| plan.climate(self.slot).patch());
        let mix = biomes.mix(self.snapshot.scale(), voxel);
        let holds = |&Condition { field, min, max, invert }: &Condition| {
            let value = match field {
                ConditionField::Relief => mix.climate[0],
                ConditionField::Moisture => mix.climate[1],
                ConditionField::BiomeBorder => mix.neighbor_weight.into(),
            };
            (min..=max).contains(&value) != invert
        };
        let owner = plan.stratum(self.slot).def.biomes.get(mix.owner);
        profile.biome.as_ref().is_none_or(|wanted| Some(wanted) == owner)
            && profile.conditions.iter().all(holds)
    }
}

/// Heights up to `reach` from `middle`, the nearest first.
pub(super) fn outward(middle: i32, reach: i32) -> impl Iterator<Item = i32> {
    (0..=2 * reach).map(move |step| middle + if step % 2 == 0 { step / 2 } else { -(step + 1) / 2 })
}

fn accepts_normal(profile: &Profile, normal: DVec3) -> bool {
    let surface = match normal.z {
        z if z > 0.5 => Surface::Floor,
        z if z < -0.5 => Surface::Ceiling,
        _ => Surface::Wall,
    };
    let tilt = libm::acos(normal.z.abs().min(1.0)).to_degrees();
    [Surface::Any, surface].contains(&profile.surface)
        && (profile.slope.min..=profile.slope.max).contains(&tilt)
        && !(profile.no_overhang && surface == Surface::Wall && normal.z < 0.0)
}
