//! A point's stratum, biome, water and atmosphere.

use crate::generate::plan::Stratum;
use crate::generate::spec::{Atmosphere, Color};
use crate::lattice::error::InputError;
use crate::lattice::grid::check_position;
use crate::world::snapshot::Snapshot;

/// The surroundings of a point in a stratum.
#[derive(Clone)]
#[non_exhaustive]
pub struct Place<'a> {
    /// On the plane between two strata, the lower.
    pub stratum: Stratum<'a>,
    /// `None` if the stratum has no biomes.
    pub biome: Option<Biome<'a>>,
    /// The lake that the point is in or over, or else the stratum's plane of water, if it has one.
    pub water: Option<WaterPlane<'a>>,
    /// The stratum's, with the keys that the biome replaces.
    pub atmosphere: Atmosphere,
    /// The ids of the [protected](Snapshot::protected) zones that hold it.
    pub protected: Vec<u64>,
}

/// The biomes at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Biome<'a> {
    /// The one that owns the point's cell.
    pub name: &'a str,
    /// The nearest other, if one is within two cells.
    pub neighbor: Option<&'a str>,
    /// That one's weight, from 0 inside the owner to 0.5 on the border.
    pub neighbor_weight: f64,
    /// The cell's relief, from 0 to 1.
    pub relief: f64,
    /// The cell's moisture, from 0 to 1.
    pub moisture: f64,
}

/// A lake or a stratum's water, seen from a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterPlane<'a> {
    /// The Z of its surface, in metres.
    pub height: f64,
    /// Whether the point is below that.
    pub submerged: bool,
    /// Its colour.
    pub color: Color,
    /// What the game draws it with: the biome's choice before the stratum's.
    pub material: Option<&'a str>,
}

impl Snapshot {
    /// `None` above the world, under it, and in a gap.
    pub fn place(&self, point: [f64; 3]) -> Result<Option<Place<'_>>, InputError> {
        let protected = self.protected(point)?;
        let point = check_position("a coordinate of a point", point)?;
        Ok(self.plan.strata_between(point.z, point.z).last().map(|stratum| {
            let def = stratum.def;
            let biome = self.plan.biome_map(stratum.slot).map(|map| {
                let mix = map.patch().mix(self.scale(), self.scale().nearest_voxel(point));
                let ([relief, moisture], name) =
                    (mix.climate, |index: usize| def.biomes[index].as_str());
                Biome {
                    name: name(mix.owner),
                    neighbor: mix.neighbor.map(name),
                    neighbor_weight: mix.neighbor_weight.into(),
                    relief,
                    moisture,
                }
            });
            let owner = biome.map(|biome| &self.plan.spec().def().biomes[biome.name]);
            let water = stratum.water_height().map(|height| {
                let material = owner
                    .and_then(|owner| owner.water_material.as_deref())
                    .or(def.water.material.as_deref());
                WaterPlane { height, submerged: point.z < height, color: def.water.color, material }
            });
            let lake = self.plan.lake_at(self.scale().nearest_voxel(point)).map(|lake| {
                let (height, def) = (lake.placement.origin.z, lake.def(&self.plan));
                let (color, material) = (def.color, def.material.as_deref());
                WaterPlane { height, submerged: point.z < height, color, material }
            });
            let is_drowned = water.is_some_and(|water| water.submerged);
            let water = lake.filter(|lake| lake.submerged || !is_drowned).or(water);
            let atmosphere = owner.map_or_else(
                || def.atmosphere.clone(),
                |owner| def.atmosphere.changed(&owner.atmosphere),
            );
            Place { stratum, biome, water, atmosphere, protected }
        }))
    }
}
