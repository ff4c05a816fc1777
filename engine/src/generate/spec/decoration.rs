//! The keys that place props.

use super::WorldDef;
use crate::schema::reflect::{choice, table};
use crate::schema::{Faults, Length, Range, m, range};

table! {
    /// The columns that are marched down through each stratum to find surfaces.
    pub struct Scatter {
        /// Near props are listed this far from a viewer.
        near_radius: Length = m(24), in 1..=256;
        /// Far props are listed this far from a viewer.
        far_radius: Length = m(48), in 1..=256;
        /// The pitch of the near tier's columns.
        near_spacing: Length = m(1), in 0.25..=64;
        /// The pitch of the far tier's columns.
        far_spacing: Length = m(2), in 0.25..=64;
        /// The scan's step, rounded to whole voxels.
        march_step: Length = m(0.5), in 0.125..=8;
        /// The most surfaces that one column finds.
        max_crossings: u32 = 4, in 1..=16;
        /// A column stops after this much rock below air.
        column_depth: Length = m(40), in 0.125..=2048;
    }
}

choice! {
    /// Which grid of columns a decoration uses.
    pub enum Tier {
        /// Dense and short-ranged, for ground cover.
        Near = "near",
        /// Sparse and long-ranged, for large props.
        Far = "far",
    }
}

choice! {
    /// A class of surface, by the Z of its normal.
    pub enum Surface {
        /// Any of the three.
        Any = "any",
        /// Above 0.5.
        Floor = "floor",
        /// From -0.5 to 0.5.
        Wall = "wall",
        /// Below -0.5.
        Ceiling = "ceiling",
    }
}

table! {
    /// One kind of prop, and how often it grows.
    pub struct DecorationDef {
        /// What stands where.
        profile: Profile = Profile::default();
        /// Its grid of columns.
        tier: Tier = Tier::Far;
        /// The chance at each surface that a column finds.
        density: f64 = 0.05, in 0..=1;
        /// The most in one 8 m square of a stratum.
        max_per_tile: u32 = 40, in 1..=16384;
        /// A formula. It grows only inside that.
        r#where: Option<String> = None, since 2;
        /// What grows around each one; at most 256 props in all.
        companions: Vec<CompanionDef> = Vec::new();
    }
}

table! {
    /// An asset, the surfaces that it accepts and its pose on them.
    pub struct Profile {
        /// Required. A name that only the game understands.
        asset: String = String::new();
        /// The class of surface.
        surface: Surface = Surface::Any;
        /// The surface's tilt from level, in degrees.
        slope: Range<f64> = range(0.0, 90.0), in 0..=90;
        /// Skips walls that face down.
        no_overhang: bool = false;
        /// Its side of the water line. A dry stratum ignores it.
        water: WaterSide = WaterSide::Any;
        /// The name of the only biome that it grows in.
        biome: Option<String> = None;
        /// All must hold.
        conditions: Vec<Condition> = Vec::new();
        /// Turns the prop's up to the surface's normal.
        align: bool = true;
        /// A shift along the normal.
        surface_offset: Length = m(0), in -64..=64;
        /// A shift along X, Y and Z.
        offset: [Length; 3] = [m(0); 3], in -64..=64;
        /// Degrees about X, then Y, then Z.
        rotation: [f64; 3] = [0.0; 3], in -3600..=3600;
        /// The spread of each angle, half to either side.
        random_rotation: [f64; 3] = [0.0, 0.0, 360.0], in -3600..=3600;
        /// A uniform scale.
        scale: Range<f64> = range(0.8, 1.2), in 0.001..=1000;
        /// A hint to stop drawing it this far away; 0 for never.
        cull_distance: Length = m(0), in 0..=100000;
        /// A hint to give it a shadow.
        cast_shadow: bool = true;
    }
}

choice! {
    /// A side of a stratum's water line.
    pub enum WaterSide {
        /// Either.
        Any = "any",
        /// On it or above.
        Above = "above",
        /// Submerged.
        Below = "below",
    }
}

choice! {
    /// A value of the biome map.
    pub enum ConditionField {
        /// The relief of the point's cell.
        Relief = "relief",
        /// The moisture of the point's cell.
        Moisture = "moisture",
        /// The nearest other biome's weight: 0 inside, and 0.5 on the border.
        BiomeBorder = "biome_border",
    }
}

table! {
    /// A range that a value of the biome map must be in.
    pub struct Condition {
        /// The value.
        field: ConditionField = ConditionField::Relief;
        /// The least.
        min: f64 = 0.0, in 0..=1;
        /// The greatest.
        max: f64 = 1.0, in 0..=1;
        /// Wants it outside the range instead.
        invert: bool = false;
    }
}

table! {
    /// Props in a ring around a decoration. Each stands or falls with its own ground.
    pub struct CompanionDef {
        /// What stands where.
        profile: Profile = Profile::default();
        /// The chance that a parent has any.
        probability: f64 = 1.0, in 0..=1;
        /// Their level distance from the parent.
        radius: Range<Length> = range(m(0.5), m(1.5)), in 0..=32;
        /// How many.
        count: Range<u32> = range(1, 3), in 0..=256;
        /// Each finds its own surface, or is skipped. Otherwise it keeps the parent's height and
        /// normal.
        snap: bool = true;
        /// What grows around each of them.
        companions: Vec<SubCompanionDef> = Vec::new();
    }
}

table! {
    /// Props in a ring around a companion, with its height and normal.
    pub struct SubCompanionDef {
        /// What stands where.
        profile: Profile = Profile::default();
        /// The chance that a companion has any.
        probability: f64 = 1.0, in 0..=1;
        /// Their level distance from it.
        radius: Range<Length> = range(m(0.5), m(1.5)), in 0..=32;
        /// How many.
        count: Range<u32> = range(1, 3), in 0..=256;
    }
}

impl DecorationDef {
    pub(super) fn check(&self, world: &WorldDef, faults: &mut Faults) {
        self.profile.check(world, faults);
        faults.each("companions", &self.companions, |companion, faults| {
            companion.profile.check(world, faults);
            faults.each("companions", &companion.companions, |sub, faults| {
                sub.profile.check(world, faults);
            });
        });
    }
}

impl Profile {
    /// `faults` are those of the table that holds it.
    pub(super) fn check(&self, world: &WorldDef, faults: &mut Faults) {
        if self.asset.is_empty() {
            faults.add("profile.asset", "is required");
        }
        if let Some(name) = &self.biome {
            let known = world.biomes.keys().map(String::as_str);
            faults.require_name("profile.biome".to_owned(), name, "biome", known);
        }
        faults.each(
            "profile.conditions",
            &self.conditions,
            |&Condition { min, max, .. }, faults| {
                if min > max {
                    faults.add("min", format!("must be at most `max`, {max}, not {min}"));
                }
            },
        );
    }
}
