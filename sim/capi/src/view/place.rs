use std::mem::MaybeUninit;

use sim::Place;
use sim::spec::WorldDef;

use super::{SpeleoView, snapshot};
use crate::boundary::answer;
use crate::memory::SpeleoMemory;
use crate::status::{SpeleoError, SpeleoStatus};
use crate::values::{SpeleoString, SpeleoVec3, color, first};

/// The surroundings of a point: its stratum, biome, water, fog and light.
#[repr(C)]
#[derive(Default)]
pub struct SpeleoPlace {
    /// The stratum's slot.
    pub slot: usize,
    /// The biome that owns the point, if the stratum has any.
    pub biome: SpeleoString,
    /// The nearest other, if one is within two cells.
    pub neighbor_biome: SpeleoString,
    /// That one's weight, from 0 inside the owner to 0.5 on the border.
    pub neighbor_weight: f64,
    /// The biome cell's climate, each from 0 to 1.
    pub relief: f64,
    pub moisture: f64,
    /// The Z of the water's surface, in world metres.
    pub water_height: f64,
    pub water_color: [f32; 4],
    /// What the game draws it with.
    pub water_material: SpeleoString,
    pub fog_color: [f32; 4],
    /// From 0 to 1.
    pub fog_density: f64,
    pub ambient_color: [f32; 4],
    pub ambient_intensity: f64,
    /// The name of a sheet near the stratum's top, such as cloud, and its Z in world metres.
    pub ceiling_layer: SpeleoString,
    pub ceiling_layer_height: f64,
    /// The same near its bottom.
    pub floor_layer: SpeleoString,
    pub floor_layer_height: f64,
    /// False above the world, under it and in a gap. The rest is then zero.
    pub is_in_stratum: bool,
    pub has_water: bool,
    /// Whether the point is below the water's surface.
    pub is_submerged: bool,
    /// A hint to draw the fog as a volume.
    pub is_fog_volumetric: bool,
    pub reserved: [u32; 15],
}

impl SpeleoPlace {
    fn new(Place { stratum, biome, water, atmosphere, .. }: Place<'_>, world: &WorldDef) -> Self {
        // `atmosphere` is a copy, so the layers' names are taken from the spec, which lives on.
        let own = &stratum.def.atmosphere;
        let changes = biome.map(|biome| &world.biomes[biome.name].atmosphere);
        let ceiling = changes.and_then(|changes| changes.ceiling_layer.as_deref());
        let floor = changes.and_then(|changes| changes.floor_layer.as_deref());
        Self {
            slot: stratum.slot,
            biome: SpeleoString::or_empty(biome.map(|biome| biome.name)),
            neighbor_biome: SpeleoString::or_empty(biome.and_then(|biome| biome.neighbor)),
            neighbor_weight: biome.map_or(0.0, |biome| biome.neighbor_weight),
            relief: biome.map_or(0.0, |biome| biome.relief),
            moisture: biome.map_or(0.0, |biome| biome.moisture),
            water_height: water.map_or(0.0, |water| water.height),
            water_color: water.map_or([0.0; 4], |water| color(water.color)),
            water_material: SpeleoString::or_empty(water.and_then(|water| water.material)),
            fog_color: color(atmosphere.fog_color),
            fog_density: atmosphere.fog_density,
            ambient_color: color(atmosphere.ambient_color),
            ambient_intensity: atmosphere.ambient_intensity,
            ceiling_layer: SpeleoString::or_empty(ceiling.or(own.ceiling_layer.as_deref())),
            ceiling_layer_height: stratum.top + atmosphere.ceiling_offset.metres(),
            floor_layer: SpeleoString::or_empty(floor.or(own.floor_layer.as_deref())),
            floor_layer_height: stratum.bottom + atmosphere.floor_offset.metres(),
            is_in_stratum: true,
            has_water: water.is_some(),
            is_submerged: water.is_some_and(|water| water.submerged),
            is_fog_volumetric: atmosphere.volumetric,
            reserved: [0; 15],
        }
    }
}

/// Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_place(
    view: Option<&SpeleoView>,
    point: SpeleoVec3,
    out: Option<&mut MaybeUninit<SpeleoPlace>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let snapshot = snapshot(view)?;
        let (place, world) = (snapshot.place(point.into())?, snapshot.plan().spec().def());
        Ok(place.map(|place| SpeleoPlace::new(place, world)).unwrap_or_default())
    })
}

/// The ids of some protected zones, in rising order.
#[repr(C)]
pub struct SpeleoZoneIds {
    pub ids: *const u64,
    pub count: usize,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

/// The protected zones that hold a point. Destroy `out->memory`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_protected(
    view: Option<&SpeleoView>,
    point: SpeleoVec3,
    out: Option<&mut MaybeUninit<SpeleoZoneIds>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let ids = snapshot(view)?.protected(point.into())?;
        Ok(SpeleoZoneIds { ids: first(&ids), count: ids.len(), memory: SpeleoMemory::keeping(ids) })
    })
}
