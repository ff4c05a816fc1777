//! Where each copy of each feature stands. A copy belongs to one stratum, and acts on all that it reaches.

mod anchor;
mod cuts;
mod index;
mod instance;
mod paint;

use std::sync::OnceLock;

use glam::{DVec2, IVec2, IVec3, Vec3Swizzles};

use super::Plan;
use crate::density::memo::Memo;
use crate::generate::setting::{SECTOR_CELLS, Setting};
use crate::generate::spec::{FeatureAction, FeatureAnchor, FeatureDef, FeatureScatter};
use crate::lattice::extent::Extent;
use crate::lattice::grid::{REACH, VoxelBox};
pub(super) use cuts::Cuts;
use index::Index;
pub(crate) use instance::Instance;
pub(crate) use paint::RockMap;

/// The scattered copies in 4 × 4 cells, by their slot, their feature and that sector.
pub(super) type SectorMemo = Memo<(usize, usize, IVec3), Vec<Instance>, 8>;

/// What features are asked for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Carves and fills.
    Density,
    /// Paints, and fills with a rock type.
    Rock,
    Lake,
    Prop,
}

impl Role {
    const ALL: [Self; 4] = [Self::Density, Self::Rock, Self::Lake, Self::Prop];

    fn has(self, def: &FeatureDef) -> bool {
        match def.action {
            FeatureAction::Carve => self == Self::Density,
            FeatureAction::Fill => {
                self == Self::Density || self == Self::Rock && def.rock.is_some()
            }
            FeatureAction::Paint => self == Self::Rock,
            FeatureAction::Flood => self == Self::Lake,
            FeatureAction::Prop => self == Self::Prop,
        }
    }

    /// No copy matters further outside its box, in metres.
    fn margin(self, def: &FeatureDef) -> f64 {
        match self {
            Self::Density => f64::from(REACH) + def.blend.metres() + 0.1,
            Self::Rock => 1.1 + def.blend.metres(),
            Self::Lake | Self::Prop => 0.0,
        }
    }
}

/// The features of one slot.
pub(super) struct Features {
    /// By role.
    lists: [List; 4],
    /// For each feature with an `at`: its copy, once that is worked out.
    placed: Vec<OnceLock<Option<Instance>>>,
    /// Those of them that have an anchor.
    anchored: Vec<usize>,
}

/// The features that have one role, by their places in the stratum's list.
#[derive(Default)]
struct List {
    placed: Index,
    /// Each with the metres that a copy reaches from its origin.
    scattered: Vec<(usize, f64)>,
    /// The lowest and the highest Z that any reaches.
    heights: Option<[f64; 2]>,
}

impl Features {
    pub fn new(setting: &Setting) -> Self {
        let defs = &setting.def().features;
        let is_anchored = |&entry: &usize| {
            defs[entry].scatter.is_none() && defs[entry].anchor != FeatureAnchor::None
        };
        Self {
            lists: Role::ALL.map(|role| List::new(setting, role)),
            placed: defs.iter().map(|_| OnceLock::new()).collect(),
            anchored: (0..defs.len()).filter(is_anchored).collect(),
        }
    }
}

impl List {
    fn new(setting: &Setting, role: Role) -> Self {
        let mut list = Self::default();
        for (entry, def) in
            setting.def().features.iter().enumerate().filter(|(_, def)| role.has(def))
        {
            let Some(instance) = Instance::placed(setting, entry) else { continue };
            let (mut reach, mut origins) = (instance.bounds, [instance.placement.origin.z; 2]);
            if let Some(scatter) = &def.scatter {
                let radius = Instance::extent(setting, def).map_or(0.0, Extent::radius);
                let radius = radius * def.greatest_scale();
                reach = Extent::around(instance.placement.origin, radius);
                origins = instance::heights(setting, def, scatter);
                list.scattered.push((entry, radius + role.margin(def)));
            }
            if def.anchor != FeatureAnchor::None {
                origins = [origins[0].min(setting.bottom), origins[1].max(setting.top)];
            }
            reach.min.z += origins[0] - instance.placement.origin.z;
            reach.max.z += origins[1] - instance.placement.origin.z;
            let reach = reach.grown(role.margin(def));
            if def.scatter.is_none() {
                list.placed.add(entry, reach);
            }
            let [low, high] = list.heights.unwrap_or([f64::MAX, f64::MIN]);
            list.heights = Some([low.min(reach.min.z), high.max(reach.max.z)]);
        }
        list
    }

    fn may_reach(&self, area: Extent) -> bool {
        self.heights.is_some_and(|[low, high]| low <= area.max.z && high >= area.min.z)
    }
}

impl Plan {
    /// The copies that matter in a box, in the order in which they act.
    pub(crate) fn instances(&self, role: Role, area: Extent) -> Vec<Instance> {
        let slots = self.featured_slots.iter();
        slots.flat_map(|&slot| self.instances_of(slot, role, area, |_| true)).collect()
    }

    /// Those of one slot, whose features' places in its list are wanted.
    pub(crate) fn instances_of(
        &self,
        slot: usize,
        role: Role,
        area: Extent,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<Instance> {
        let (list, mut found) = (self.list(slot, role), Vec::new());
        if !list.may_reach(area) {
            return found;
        }
        let defs = &self.spec.slot(slot).features;
        let matters = |instance: &&Instance| {
            instance.bounds.grown(role.margin(&defs[instance.entry])).overlaps(area)
        };
        for entry in list.placed.near(area).into_iter().filter(|&entry| is_wanted(entry)) {
            found.extend(self.placed(slot, entry).filter(matters));
        }
        for &(entry, reach) in list.scattered.iter().filter(|(entry, _)| is_wanted(*entry)) {
            self.feature_sectors.visit(
                self.sectors(slot, entry, area.grown(reach)),
                |key| self.scatter(key),
                |sector| found.extend(sector.iter().filter(matters)),
            );
        }
        found.sort_by_key(|instance| (instance.entry, instance.dice.bits()));
        found
    }

    /// Whether any stratum has features.
    pub(crate) fn is_featured(&self) -> bool {
        !self.featured_slots.is_empty()
    }

    /// Whether a slot has any feature with a role.
    pub(crate) fn has_features(&self, slot: usize, role: Role) -> bool {
        self.list(slot, role).heights.is_some()
    }

    /// The copy of a feature that has an `at`, unless it is dropped. A prop is left where it starts,
    /// since its anchor is on the finished ground.
    pub(crate) fn placed(&self, slot: usize, entry: usize) -> Option<&Instance> {
        let Features { placed, anchored, .. } = &self.slots[slot].features;
        let settle = |entry: usize| {
            placed[entry].get_or_init(|| self.settled(Instance::placed(self.setting(slot), entry)?))
        };
        if placed[entry].get().is_none() && anchored.binary_search(&entry).is_ok() {
            // Each may stand on those before it. Taken in order, a tower of them needs no deep stack.
            anchored.iter().take_while(|&&earlier| earlier < entry).for_each(|&it| _ = settle(it));
        }
        settle(entry).as_ref()
    }

    /// The lake that a lattice point is in or over.
    pub(crate) fn lake_at(&self, voxel: IVec3) -> Option<Instance> {
        let lakes =
            self.instances(Role::Lake, Extent::around(self.spec.scale().metres(voxel), 0.0));
        let around = lakes.into_iter().filter(|lake| lake.distances(self, &[voxel])[0] < 0.0);
        around.max_by(|a, b| a.placement.origin.z.total_cmp(&b.placement.origin.z))
    }

    /// Anchors one feature or scatters one sector that the field in a box lacks. Returns false if there
    /// was none.
    pub(super) fn prepare_features(&self, area: Extent) -> bool {
        let roles =
            |&slot: &usize| [Role::Density, Role::Rock].map(|role| (slot, self.list(slot, role)));
        let lists = self.featured_slots.iter().flat_map(roles);
        lists.filter(|(_, list)| list.may_reach(area)).any(|(slot, list)| {
            let Features { placed, anchored, .. } = &self.slots[slot].features;
            let last =
                list.placed.near(area).into_iter().rfind(|it| anchored.binary_search(it).is_ok());
            let settled = anchored.partition_point(|&entry| placed[entry].get().is_some());
            if let Some(&next) = anchored.get(settled).filter(|&&next| Some(next) <= last) {
                self.placed(slot, next);
                return true;
            }
            list.scattered.iter().any(|&(entry, reach)| {
                let missing = self.feature_sectors.first_missing(self.sectors(
                    slot,
                    entry,
                    area.grown(reach),
                ));
                missing.map(|key| self.feature_sectors.get(key, |key| self.scatter(key))).is_some()
            })
        })
    }

    fn list(&self, slot: usize, role: Role) -> &List {
        &self.slots[slot].features.lists[role as usize]
    }

    fn scatter_of(&self, slot: usize, entry: usize) -> &FeatureScatter {
        self.spec.slot(slot).features[entry].scatter.as_ref().expect("it is listed as scattered")
    }

    /// Those whose copies may have their origin in a box.
    fn sectors(
        &self,
        slot: usize,
        entry: usize,
        area: Extent,
    ) -> impl Iterator<Item = (usize, usize, IVec3)> {
        let spacing = self.scatter_of(slot, entry).spacing.metres();
        let cell = |corner: DVec2| (corner / spacing).floor().as_ivec2().extend(0);
        let cells = VoxelBox { min: cell(area.min.xy()), max: cell(area.max.xy()) };
        cells.in_cubes_of(SECTOR_CELLS).points().map(move |sector| (slot, entry, sector))
    }

    fn scatter(&self, (slot, entry, sector): (usize, usize, IVec3)) -> (Vec<Instance>, usize) {
        let (setting, scatter) = (self.setting(slot), self.scatter_of(slot, entry));
        let cells = (0..SECTOR_CELLS * SECTOR_CELLS).map(|index| {
            sector.xy() * SECTOR_CELLS + IVec2::new(index % SECTOR_CELLS, index / SECTOR_CELLS)
        });
        let copies = cells.filter_map(|cell| Instance::scattered(setting, entry, scatter, cell));
        let mut copies: Vec<_> = copies.filter_map(|instance| self.settled(instance)).collect();
        copies.shrink_to_fit();
        let bytes = size_of_val(&*copies);
        (copies, bytes)
    }

    /// Applies its `anchor` and its `where`.
    fn settled(&self, instance: Instance) -> Option<Instance> {
        let def = instance.def(self);
        if def.action == FeatureAction::Prop {
            return Some(instance);
        }
        let origin = self.anchored_origin(&instance)?;
        let is_kept = self.setting(instance.slot).admits(def.r#where.as_deref(), origin);
        is_kept.then(|| instance.moved_to(origin))
    }
}
