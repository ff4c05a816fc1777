use std::ops::Range;

use crate::generate::setting::{FeatureProps, Setting};
use crate::generate::spec::{DecorationDef, StratumDef};

/// A stratum in its slot.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Stratum<'a> {
    /// Counts from 0 at the top.
    pub slot: usize,
    /// Its keys.
    pub def: &'a StratumDef,
    /// The Z of its top, in metres.
    pub top: f64,
    /// The Z of its bottom, in metres.
    pub bottom: f64,
    setting: &'a Setting,
}

impl<'a> Stratum<'a> {
    pub(super) fn new(setting: &'a Setting) -> Self {
        Self {
            slot: setting.slot,
            def: setting.def(),
            top: setting.top,
            bottom: setting.bottom,
            setting,
        }
    }

    /// The Z of its water's surface in metres, if it has water.
    pub fn water_height(self) -> Option<f64> {
        self.def.has_water().then(|| self.setting.level(self.def.water_level()))
    }

    /// What the game draws its ground and its sky with.
    pub fn materials(self) -> [Option<&'a str>; 2] {
        [
            self.def.material.as_deref(),
            self.def.ceiling_material.as_deref().or(self.def.material.as_deref()),
        ]
    }

    /// Its own decorations, and then those that its biomes bring.
    pub fn decorations(self) -> impl Iterator<Item = &'a DecorationDef> {
        self.def
            .decorations
            .iter()
            .chain(self.setting.biomes().filter_map(|biome| biome.decorations.as_ref()).flatten())
    }

    /// `None` if no feature of it places a prop.
    pub(crate) fn feature_props(self) -> Option<FeatureProps> {
        self.setting.feature_props
    }

    /// For each biome, or for the stratum if it has none, which of those grow there.
    pub(crate) fn decoration_lists(self) -> Vec<Range<usize>> {
        let (own, mut end) = (0..self.def.decorations.len(), self.def.decorations.len());
        let lists = self.setting.biomes().map(|biome| {
            biome.decorations.as_ref().map_or(own.clone(), |list| {
                end += list.len();
                end - list.len()..end
            })
        });
        if self.def.biomes.is_empty() { vec![own.clone()] } else { lists.collect() }
    }
}
