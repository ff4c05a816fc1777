//! The keys of a world and of its strata.

use std::collections::BTreeMap;

use super::{
    Archetype, Atmosphere, BiomeDef, BiomeMapDef, DecorationDef, Disturbances, FeatureAction,
    FeatureDef, LandmarkDef, Layout, PassageDef, RockDef, Scatter, ShapeDef, VeinDef, Water,
};
use crate::generate::op::{Op, OpEntry};
use crate::schema::reflect::{choice, table};
use crate::schema::{Length, m};

table! {
    /// Everything that a world file can say.
    pub struct WorldDef {
        /// The version of the file format.
        format: u32 = 1, in 1..=1;
        /// Every random choice derives from it.
        seed: u64 = 0;
        /// The finest cell.
        voxel_size: Length = m(0.25), in 0.125..=1;
        /// How strata fill the slots.
        layout: Layout = Layout::default();
        /// The landing rooms on the Z axis.
        spine: Spine = Spine::default();
        /// The rim of a bounded world.
        edge: Edge = Edge::default();
        /// The body that the main route is made for.
        walker: Walker = Walker::default();
        /// Terrain ops by name, for strata to use.
        ops: BTreeMap<String, Op> = BTreeMap::new();
        /// Biomes by name, for strata to use.
        biomes: BTreeMap<String, BiomeDef> = BTreeMap::new();
        /// Rock types by name. The type `rock` always exists.
        rocks: BTreeMap<String, RockDef> = BTreeMap::new();
        /// Shapes by name, for features, formulas and stamps to use.
        shapes: BTreeMap<String, ShapeDef> = BTreeMap::new(), since 2;
        /// Where decorations are looked for.
        scatter: Scatter = Scatter::default();
        /// The byte copy of the field that shaders read.
        density_volume: DensityVolumeDef = DensityVolumeDef::default();
        /// What players may dig.
        edits: EditLimits = EditLimits::default();
        /// How `speleo season` invents strata, and how strata are measured.
        composer: ComposerDef = ComposerDef::default();
        /// The cave layers. At least one is required.
        strata: Vec<StratumDef> = Vec::new();
    }
}

table! {
    /// A flat-floored room at x = y = 0 in every stratum.
    pub struct Spine {
        /// The rooms' radius, raised to 2.25 if it is less; 0 for no rooms.
        radius: Length = m(3.5), in 0..=64;
        /// Bores a shaft from the top room to the open air.
        open_entry: bool = true;
    }
}

table! {
    /// A bounded world thickens into rock toward its rim. The air above it goes on.
    pub struct Edge {
        /// From the Z axis to solid rock; 0 for no rim.
        radius: Length = m(0), in 0..=20_000_000;
        /// The ramp inside that radius.
        thickness: Length = m(16), in 0..=4096;
    }
}

table! {
    /// An upright capsule that walks.
    pub struct Walker {
        /// The capsule's radius.
        radius: Length = m(0.34), in 0.05..=2;
        /// Its whole height; at least twice the radius.
        height: Length = m(1.76), in 0.1..=8;
        /// The highest step that it takes.
        step: Length = m(0.45), in 0.01..=4;
        /// The steepest ground that it stands on, in degrees.
        slope: f64 = 45.0, in 0..=90;
    }
}

table! {
    /// Nested cubes of bytes around one viewer, for shadow rays.
    pub struct DensityVolumeDef {
        /// Keeps it.
        enabled: bool = true;
        /// Cells along each cube's edge.
        resolution: u32 = 128, in 32..=256;
        /// The cubes. Each has cells twice as wide as the one before.
        levels: u32 = 3, in 1..=5;
    }
}

table! {
    /// Budgets for edits. One that is undone is given back.
    pub struct EditLimits {
        /// The greatest radius of a brush, or half-extent of a box or a stamp, roughness included; 0 for any.
        max_radius: Length = m(0), in 0..=20_000_000;
        /// The most edits over the world's life; 0 for any.
        max_count: u32 = 0, in 0..=4_294_967_295u32;
        /// The most cubic metres of brush over the world's life; 0 for any.
        max_volume: f64 = 0.0, in 0..=1e12;
        /// The edits that can be undone.
        undo_depth: u32 = 64, in 0..=1_000_000;
    }
}

table! {
    /// How strata are rolled, measured and chosen for a season.
    pub struct ComposerDef {
        /// How many strata to roll.
        candidates: u32 = 24, in 1..=4096;
        /// The pitch of the grid that measures a stratum, rounded to whole voxels.
        sample_step: Length = m(2), in 0.125..=16;
        /// That grid's reach from the spine, along X and Y.
        sample_radius: Length = m(64), in 1..=4096;
        /// A grid of more points is refused.
        max_cells: u32 = 8_000_000, in 1..=100_000_000;
        /// The least share of a survivor's air that is in one piece.
        min_largest_share: f64 = 0.5, in 0..=1;
        /// The share of free slots that go to unusual survivors.
        outlier_share: f64 = 0.25, in 0..=1;
        /// The distance wanted between the metrics of neighbours.
        min_contrast: f64 = 0.2, in 0..=1;
        /// Flags every nth slot but the last as a boss's; 0 for none.
        boss_interval: u32 = 5, in 0..=256;
    }
}

choice! {
    /// How a stratum gives way to the one below.
    pub enum Transition {
        /// At the plane between them.
        Hard = "hard",
        /// By a cross-fade over a band.
        Gradient = "gradient",
        /// By a cross-fade that noise lifts and lowers.
        Interleaved = "interleaved",
    }
}

table! {
    /// One cave layer.
    pub struct StratumDef {
        /// Required, and unique in the world.
        name: String = String::new();
        /// Text for the game.
        title: String = String::new();
        /// Labels for the game.
        tags: Vec<String> = Vec::new();
        /// The kind of cave.
        archetype + params: Archetype = Archetype::default();
        /// From top to bottom, seals included.
        height: Length = m(64), in 4..=2048;
        /// The rock that closes the top and the bottom; at most half the height.
        seal: Length = m(1), in 0..=1024;
        /// How it gives way to what is below.
        transition: Transition = Transition::Gradient;
        /// The height of that band, which is centred on its bottom; 0 acts as `hard`.
        transition_width: Length = m(16), in 0..=256;
        /// The ops that shape its rooms; only in `tunnel_network` and `underwater`, and at most 16.
        ops: Vec<OpEntry> = Vec::new();
        /// Large features laid over the archetype.
        disturbances: Disturbances = Disturbances::default();
        /// Shapes and props that are placed or scattered, in the order written; at most 4096.
        features: Vec<FeatureDef> = Vec::new(), since 2;
        /// The ways down to the next stratum.
        passages: Vec<PassageDef> = vec![PassageDef::default()];
        /// The names of its biomes; at most 16.
        biomes: Vec<String> = Vec::new();
        /// How they share the plane.
        biome_map: BiomeMapDef = BiomeMapDef::default();
        /// The name of the rock type that it is made of.
        rock: String = "rock".to_owned();
        /// Pockets of other rock, at most 16. Where two meet, the first wins.
        veins: Vec<VeinDef> = Vec::new();
        /// What the game draws its ground with.
        material: Option<String> = None;
        /// What the game draws its sky with, if not `material`.
        ceiling_material: Option<String> = None;
        /// Its one still plane of water.
        water: Water = Water::default();
        /// Its fog and light.
        atmosphere: Atmosphere = Atmosphere::default();
        /// The props that grow on its surfaces.
        decorations: Vec<DecorationDef> = Vec::new();
        /// Rare things to steer by; at most 16 kinds.
        landmarks: Vec<LandmarkDef> = Vec::new();
    }
}

impl StratumDef {
    /// The height of the band at its bottom, in metres.
    pub(crate) fn band(&self) -> f64 {
        if self.transition == Transition::Hard { 0.0 } else { self.transition_width.metres() }
    }

    /// How far that band can be from the plane, in metres.
    pub(crate) fn band_reach(&self) -> f64 {
        self.band() * if self.transition == Transition::Interleaved { 1.0 } else { 0.5 }
    }

    /// The water line as a share of its height, whether or not there is water.
    pub(crate) fn water_level(&self) -> f64 {
        self.water.level.unwrap_or(self.archetype.default_water().1)
    }

    /// Whether it has a plane of water, or any lake.
    pub(crate) fn is_wet(&self) -> bool {
        self.has_water() || self.features.iter().any(|def| def.action == FeatureAction::Flood)
    }

    pub(crate) fn has_water(&self) -> bool {
        self.water.enabled.unwrap_or(self.archetype.default_water().0) && self.water_level() > 0.0
    }
}
