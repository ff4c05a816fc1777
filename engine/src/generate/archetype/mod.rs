//! Builds each kind of cave. A new one has its keys in `spec`, a file here, and an arm in [`terrain`].

mod formula;
mod hall;
mod islands;
mod landscape;
mod maze;
mod network;
mod shafts;

use std::sync::Arc;

use crate::generate::material::SiteMemo;
use crate::generate::setting::Setting;
use crate::generate::spec::Archetype;
use crate::generate::terrain::Terrain;
use network::LinkMemo;

/// What the terrains of all the slots of a plan keep for their next tiles.
#[derive(Default)]
pub(crate) struct TerrainMemos {
    pub sites: Arc<SiteMemo>,
    links: Arc<LinkMemo>,
}

/// The terrain that fills a setting.
pub(crate) fn terrain(setting: &Setting, memos: &TerrainMemos) -> Box<dyn Terrain> {
    let place = setting.clone();
    match &setting.def().archetype {
        Archetype::TunnelNetwork(keys) | Archetype::Underwater(keys) => {
            keys.terrain(place, Arc::clone(&memos.links))
        }
        Archetype::FlatPlain(keys) | Archetype::CrystalChamber(keys) => keys.terrain(place),
        Archetype::Maze(keys) => keys.terrain(place),
        Archetype::SurfaceWorld(keys) => keys.terrain(place, &memos.sites),
        Archetype::VerticalShafts(keys) => keys.terrain(place),
        Archetype::FloatingIslands(keys) => keys.terrain(place),
        Archetype::Formula(keys) => keys.terrain(place),
    }
}
