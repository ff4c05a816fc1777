//! What a vertex's numbers stand for: strata, rock types and biomes.

use std::mem::MaybeUninit;

use super::{SpeleoView, snapshot};
use crate::boundary::answer;
use crate::status::{Failure, SpeleoError, SpeleoStatus};
use crate::values::{SpeleoString, color};

/// One layer of the world.
#[repr(C)]
pub struct SpeleoStratum {
    pub name: SpeleoString,
    /// Text for the game.
    pub title: SpeleoString,
    /// Its kind of cave, such as "maze".
    pub archetype: SpeleoString,
    /// What the game draws its ground with.
    pub material: SpeleoString,
    /// The same for its sky.
    pub ceiling_material: SpeleoString,
    /// Heights in world metres.
    pub top: f64,
    pub bottom: f64,
    /// 0 without `has_water`.
    pub water_height: f64,
    pub biome_count: usize,
    pub water_color: [f32; 4],
    pub has_water: bool,
    pub reserved: [u8; 63],
}

/// A rock type.
#[repr(C)]
pub struct SpeleoRock {
    pub name: SpeleoString,
    /// A carve with less `power` leaves it.
    pub hardness: f64,
    /// For previews.
    pub color: [f32; 4],
    pub reserved: [u64; 4],
}

/// A biome of a stratum.
#[repr(C)]
pub struct SpeleoBiome {
    pub name: SpeleoString,
    /// Text for the game.
    pub title: SpeleoString,
    /// For previews.
    pub color: [f32; 4],
    /// The number that its vertices carry.
    pub palette: u32,
    pub reserved: [u32; 7],
}

pub(super) fn nth<T>(
    mut items: impl ExactSizeIterator<Item = T>,
    index: usize,
    name: &str,
) -> Result<T, Failure> {
    let count = items.len();
    items.nth(index).ok_or_else(|| {
        SpeleoStatus::BadArgument
            .because(format_args!("`{name}` must be below {count}, not {index}"))
    })
}

/// Slots count from 0 at the top. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_stratum(
    view: Option<&SpeleoView>,
    slot: usize,
    out: Option<&mut MaybeUninit<SpeleoStratum>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let stratum = nth(snapshot(view)?.plan().strata(), slot, "slot")?;
        let [material, ceiling_material] = stratum.materials().map(SpeleoString::or_empty);
        Ok(SpeleoStratum {
            name: SpeleoString::of(&stratum.def.name),
            title: SpeleoString::of(&stratum.def.title),
            archetype: SpeleoString::of(stratum.def.archetype.name()),
            material,
            ceiling_material,
            top: stratum.top,
            bottom: stratum.bottom,
            water_height: stratum.water_height().unwrap_or(0.0),
            biome_count: stratum.def.biomes.len(),
            water_color: color(stratum.def.water.color),
            has_water: stratum.water_height().is_some(),
            reserved: [0; 63],
        })
    })
}

/// `number` is what a vertex carries. A reconfigure can change the numbers. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_rock(
    view: Option<&SpeleoView>,
    number: usize,
    out: Option<&mut MaybeUninit<SpeleoRock>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let plan = snapshot(view)?.plan();
        let name = nth(plan.rocks().iter(), number, "number")?;
        let rock = plan.spec().def().rocks.get(&**name).cloned().unwrap_or_default();
        let (name, color) = (SpeleoString::of(name), color(rock.color));
        Ok(SpeleoRock { name, hardness: rock.hardness, color, reserved: [0; 4] })
    })
}

/// `index` is below the stratum's `biome_count`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_biome(
    view: Option<&SpeleoView>,
    slot: usize,
    index: usize,
    out: Option<&mut MaybeUninit<SpeleoBiome>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let plan = snapshot(view)?.plan();
        let name = nth(nth(plan.strata(), slot, "slot")?.def.biomes.iter(), index, "index")?;
        let biome = &plan.spec().def().biomes[name];
        Ok(SpeleoBiome {
            name: SpeleoString::of(name),
            title: SpeleoString::of(&biome.title),
            color: color(biome.color),
            palette: biome.palette,
            reserved: [0; 7],
        })
    })
}
