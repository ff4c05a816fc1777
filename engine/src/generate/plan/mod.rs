//! The layout of a world: its strata, and the spine and passages built through them.

mod crag;
mod features;
mod fixture;
mod ground;
mod obstacles;
mod overlay;
mod passage;
mod prepare;
mod route;
mod stratum;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use glam::DVec3;

use crate::density::faces::Faces;
use crate::density::shape::Tube;
use crate::generate::archetype::{self, TerrainMemos};
use crate::generate::material::{BiomeMap, Geology};
use crate::generate::setting::{FeatureProps, Setting};
use crate::generate::spec::{Spec, rock_names};
use crate::generate::terrain::{PlannedRoom, Terrain};
use crate::lattice::dice::Dice;
use features::{Features, SectorMemo};
pub(crate) use features::{Instance, RockMap, Role};
use fixture::{Fixture, RECESS};
pub(crate) use ground::Ground;
pub use passage::Passage;
use route::Legs;
pub use stratum::Stratum;

/// The least radius of a spine room or a landing, in metres.
const LANDING_RADIUS: f64 = 2.25;
/// The height of one, with room to spare for its rough roof.
const LANDING_HEIGHT: f64 = 4.0;

/// Everything that a spec decides. Each slot is planned when it is first needed.
pub struct Plan {
    spec: Spec,
    slots: Vec<Slot>,
    entry: OnceLock<Option<Fixture>>,
    rocks: Vec<Arc<str>>,
    memos: TerrainMemos,
    /// The slots that have features, and the scattered copies that were lately used.
    featured_slots: Vec<usize>,
    feature_sectors: SectorMemo,
    /// The generated blocks that tiles hand to their neighbours.
    pub(crate) faces: Faces,
}

struct Slot {
    setting: Setting,
    features: Features,
    parts: Parts,
}

#[derive(Default)]
struct Parts {
    terrain: OnceLock<Box<dyn Terrain>>,
    spine_footing: OnceLock<DVec3>,
    /// The passages that lead down from it.
    passages: OnceLock<Vec<Passage>>,
    passage_draft: Mutex<passage::Draft>,
    /// Its spine room, and the corridors that join it and the landings to open space.
    access: OnceLock<Fixture>,
    crags: OnceLock<Fixture>,
    legs: OnceLock<Legs>,
    geology: OnceLock<Geology>,
    climate: OnceLock<Arc<BiomeMap>>,
}

impl Plan {
    /// Stacks a spec's strata.
    #[doc(hidden)]
    pub fn new(spec: Spec) -> Self {
        let memos = Arc::default();
        let mut depth = 0;
        let slots = spec.slots().enumerate().map(|(slot, stratum)| {
            let (top, bottom) = (-depth, -depth - stratum.height.micrometres());
            depth = spec.def().layout.gap.micrometres() - bottom;
            let setting = Setting {
                dice: Dice::new(spec.def().seed).of("slot").with(spec.def().layout.seed_of(slot)),
                scale: spec.scale(),
                top: top as f64 / 1e6,
                bottom: bottom as f64 / 1e6,
                spec: spec.clone(),
                slot,
                feature_props: FeatureProps::of(stratum),
                memos: Arc::clone(&memos),
            };
            Slot { features: Features::new(&setting), setting, parts: Parts::default() }
        });
        let slots: Vec<_> = slots.collect();
        let is_featured = |&slot: &usize| !spec.slot(slot).features.is_empty();
        Self {
            featured_slots: (0..slots.len()).filter(is_featured).collect(),
            feature_sectors: SectorMemo::default(),
            slots,
            entry: OnceLock::new(),
            memos: TerrainMemos::default(),
            faces: Faces::default(),
            rocks: rock_names(spec.def()).map(Arc::from).collect(),
            spec,
        }
    }

    /// The spec that it came from.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The strata, from the top.
    pub fn strata(&self) -> impl ExactSizeIterator<Item = Stratum<'_>> {
        (0..self.slots.len()).map(|slot| self.stratum(slot))
    }

    /// The strata that share any Z from `low` to `high`, from the top.
    pub fn strata_between(&self, low: f64, high: f64) -> impl Iterator<Item = Stratum<'_>> {
        let first = self.slots.partition_point(|slot| slot.setting.bottom > high);
        let strata = (first..self.slots.len()).map(|slot| self.stratum(slot));
        strata.take_while(move |stratum| stratum.top >= low)
    }

    /// Every passage, from the top.
    pub fn passages(&self) -> impl Iterator<Item = &Passage> {
        (0..self.slots.len()).flat_map(|slot| self.passages_from(slot))
    }

    /// The stratum in a slot.
    ///
    /// # Panics
    /// If there is no such slot.
    pub fn stratum(&self, slot: usize) -> Stratum<'_> {
        Stratum::new(self.setting(slot))
    }

    /// The names of the rock types, by the numbers that vertices carry.
    pub fn rocks(&self) -> &[Arc<str>] {
        &self.rocks
    }

    /// The slot that holds a lattice Z or else the nearest above, and whether it holds it.
    pub(crate) fn layer_at(&self, z: i32) -> (usize, bool) {
        let z = f64::from(z) * self.slots[0].setting.scale.voxel_size();
        let slot = self.slots.partition_point(|slot| slot.setting.top >= z).saturating_sub(1);
        (slot, (self.setting(slot).bottom..=self.setting(slot).top).contains(&z))
    }

    pub(crate) fn setting(&self, slot: usize) -> &Setting {
        &self.slots[slot].setting
    }

    pub(crate) fn geology(&self, slot: usize) -> &Geology {
        self.slots[slot].parts.geology.get_or_init(|| Geology::new(self.setting(slot)))
    }

    pub(crate) fn biome_map(&self, slot: usize) -> Option<&Arc<BiomeMap>> {
        (!self.spec.slot(slot).biomes.is_empty()).then(|| self.climate(slot))
    }

    /// The same map, whose relief and moisture are there with or without biomes.
    pub(crate) fn climate(&self, slot: usize) -> &Arc<BiomeMap> {
        self.slots[slot]
            .parts
            .climate
            .get_or_init(|| BiomeMap::new(self.setting(slot), &self.memos.sites))
    }

    /// The lowest and highest lattice Z for which [`layer_at`](Self::layer_at) gives a slot, and
    /// those between which the slot holds it.
    pub(crate) fn heights_of(&self, slot: usize) -> ([i32; 2], [i32; 2]) {
        let size = self.spec.scale().voxel_size();
        let highest = |holds: &dyn Fn(f64) -> bool, near: f64| {
            let guess = (near / size) as i32;
            (guess - 2..=guess + 2).rfind(|&z| holds(f64::from(z) * size)).unwrap_or(guess)
        };
        let top = |setting: &Setting| highest(&|z| z <= setting.top, setting.top);
        let own = self.setting(slot);
        let lowest = self.slots.get(slot + 1).map_or(i32::MIN, |below| top(&below.setting) + 1);
        let inside = [highest(&|z| z < own.bottom, own.bottom) + 1, top(own)];
        ([lowest, if slot == 0 { i32::MAX } else { inside[1] }], inside)
    }

    /// Within this many metres of the Z axis, the rim changes nothing.
    fn open_radius(&self) -> f64 {
        let edge = &self.spec.def().edge;
        if edge.radius.metres() > 0.0 {
            edge.radius.metres() - edge.thickness.metres()
        } else {
            f64::INFINITY
        }
    }

    fn legs(&self, slot: usize) -> &Legs {
        self.slots[slot].parts.legs.get_or_init(|| Legs::new(self, slot))
    }

    /// The middle of a spine room's floor, or the nearest footing if there are no such rooms.
    pub(crate) fn spine_floor(&self, slot: usize) -> DVec3 {
        let footing = self.spine_footing(slot);
        if self.spine_radius().is_some() {
            DVec3::Z * self.landing_level(slot, footing.z)
        } else {
            footing
        }
    }

    /// Those of a slot whose floors may be in a box. A terrain that has none has its spine room.
    pub(crate) fn rooms(
        &self,
        slot: usize,
        bounds: [DVec3; 2],
    ) -> impl Iterator<Item = PlannedRoom> {
        self.terrain(slot).rooms(bounds).unwrap_or_else(|| {
            let (id, floor) =
                (self.setting(slot).dice.of("spine room").bits(), self.spine_floor(slot));
            let room = self.spine_radius().map(|radius| PlannedRoom {
                id,
                floor,
                radius,
                links: Vec::new(),
            });
            Box::new(room.into_iter())
        })
    }

    /// Where a walker arrives in a slot, and where it departs. The spine stands in for a landing
    /// that is not there.
    pub(crate) fn landings(&self, slot: usize) -> [DVec3; 2] {
        let landing = |upper: Option<usize>, end: usize| {
            let passages = upper.map_or(&[][..], |upper| self.passages_from(upper));
            let passage = passages.iter().find(|passage| passage.is_main).or(passages.first());
            passage.map_or_else(|| self.spine_floor(slot), |passage| passage.ends[end].landing)
        };
        [landing(slot.checked_sub(1), 1), landing(Some(slot), 0)]
    }

    fn spine_footing(&self, slot: usize) -> DVec3 {
        let footing = || self.terrain(slot).footing(DVec3::Z * self.setting(slot).level(0.5));
        *self.slots[slot].parts.spine_footing.get_or_init(footing)
    }

    fn spine_radius(&self) -> Option<f64> {
        let radius = self.spec.def().spine.radius.metres();
        (radius > 0.0).then(|| radius.max(LANDING_RADIUS))
    }

    /// The Z nearest to `z` at which a landing is clear of the seals.
    fn landing_level(&self, slot: usize, z: f64) -> f64 {
        let setting = &self.slots[slot].setting;
        z.min(setting.roof() - LANDING_HEIGHT).max(setting.floor() + 0.5)
    }

    pub(crate) fn terrain(&self, slot: usize) -> &dyn Terrain {
        let Slot { setting, parts, .. } = &self.slots[slot];
        &**parts.terrain.get_or_init(|| archetype::terrain(setting, &self.memos))
    }

    /// The passages that lead down from a slot.
    pub(crate) fn passages_from(&self, slot: usize) -> &[Passage] {
        self.slots[slot].parts.passages.get_or_init(|| {
            while !self.passage_draft(slot).advance(self, slot) {}
            std::mem::take(&mut self.passage_draft(slot).passages)
        })
    }

    fn passage_draft(&self, slot: usize) -> MutexGuard<'_, passage::Draft> {
        self.slots[slot].parts.passage_draft.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn access(&self, slot: usize) -> &Fixture {
        self.slots[slot].parts.access.get_or_init(|| {
            let mut fixture = Fixture::new(self.setting(slot), RECESS);
            if let Some(radius) = self.spine_radius() {
                fixture.add_landing(self.spine_floor(slot), radius);
                fixture.add_access(self.spine_floor(slot), self.spine_footing(slot));
            }
            let arriving = slot.checked_sub(1).map_or(&[][..], |above| self.passages_from(above));
            let arrivals = arriving.iter().map(|passage| passage.ends[1]);
            for end in
                arrivals.chain(self.passages_from(slot).iter().map(|passage| passage.ends[0]))
            {
                fixture.add_access(end.landing, end.footing);
            }
            fixture
        })
    }

    fn crags(&self, slot: usize) -> &Fixture {
        self.slots[slot].parts.crags.get_or_init(|| crag::crags(self, slot))
    }

    /// The shaft from the top spine room to the open air.
    fn entry(&self) -> Option<&Fixture> {
        self.entry.get_or_init(|| self.plan_entry()).as_ref()
    }

    fn plan_entry(&self) -> Option<Fixture> {
        let radius =
            self.spine_radius().filter(|_| self.spec.def().spine.open_entry)?.min(3.0) * 0.6;
        let foot = self.spine_floor(0) + DVec3::Z * (radius + 1.5);
        let mut fixture = Fixture::new(self.setting(0), RECESS);
        fixture.cuts.add(foot, Tube::new(DVec3::Z * (-foot.z).max(0.0), [radius; 2]));
        Some(fixture)
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan").field("spec", &self.spec.hash()).finish_non_exhaustive()
    }
}
