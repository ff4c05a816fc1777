//! The props that a stratum's features place.

use glam::{DVec3, IVec3, Vec3Swizzles};

use super::site::{Site, Surveyor};
use crate::generate::plan::{Instance, Plan, Role};
use crate::generate::prop::{Prop, PropId};
use crate::generate::spec::FeatureAnchor;
use crate::lattice::extent::Extent;
use crate::world::snapshot::Snapshot;

/// The copies that start in a rectangle in metres, which includes its lower sides alone.
pub(super) fn starting_in(plan: &Plan, slot: usize, [min, max]: [DVec3; 2]) -> Vec<Instance> {
    let area = Extent { min: min.with_z(f64::MIN), max: max.with_z(f64::MAX) };
    let mut copies = plan.instances_of(slot, Role::Prop, area, |_| true);
    copies.retain(|copy| copy.placement.origin.xy().cmplt(max.xy()).all());
    copies
}

/// The prop of a copy whose action is `prop`, unless its `anchor` or its `where` drops it.
pub(crate) fn prop_of(snapshot: &Snapshot, copy: &Instance) -> Option<Prop> {
    settled(copy, &mut Surveyor::new(snapshot, copy.slot))
}

pub(super) fn settled(copy: &Instance, surveyor: &mut Surveyor) -> Option<Prop> {
    let plan = surveyor.snapshot.shared_plan();
    let (def, setting, origin) = (copy.def(&plan), plan.setting(copy.slot), copy.placement.origin);
    let start =
        setting.scale.nearest_voxel(origin.with_z(origin.z.clamp(setting.bottom, setting.top)));
    let reach = ((setting.top - setting.bottom) / setting.scale.voxel_size()) as i32;
    let site = match def.anchor {
        FeatureAnchor::Floor => {
            let heights = (start.z - reach..=start.z).rev();
            surveyor.first(start.xy(), heights, |_, site| site.normal.z > 0.0)?
        }
        FeatureAnchor::Ceiling => {
            let heights = start.z - 1..start.z + reach;
            surveyor.first(start.xy(), heights, |_, site| site.normal.z < 0.0)?
        }
        FeatureAnchor::None => {
            Site { position: origin, normal: DVec3::Z, voxels: [start - IVec3::Z, start] }
        }
    };
    let position = origin.with_z(site.position.z);
    setting.admits(def.r#where.as_deref(), position).then(|| Prop {
        id: PropId(copy.dice.of("id").bits()),
        kind: def.asset.as_deref().unwrap_or_default().into(),
        position: position.into(),
        rotation: copy.rotation.normalize().as_quat().into(),
        scale: copy.placement.scale as f32,
        cull_distance: 0.0,
        cast_shadow: true,
        is_landmark: true,
        orb: None,
        site: site.voxels,
    })
}
