//! Finds the placed features that did not come out as their author is likely to have meant.

use glam::{DVec3, IVec3};

use crate::generate::plan::Instance;
use crate::generate::spec::{FeatureAction, FeatureAnchor, FeatureDef};
use crate::lattice::grid::{NEIGHBORS, VoxelBox};
use crate::world::field::Generated;
use crate::world::snapshot::Snapshot;

/// A shape is sampled at every other voxel, or so many times along its longest side.
const MAX_SAMPLES: i32 = 48;
/// A point is outside a shape from this many metres on, so that rounding cannot make air of it.
const OUTSIDE: f64 = 0.05;
/// A lake spills where it is open this many metres under its surface.
const SPILL_DEPTH: f64 = 0.3;
/// The route cuts a fill that its walker's middle is in, and a carve that reaches this far under its floor.
const BED_DEPTH: f64 = 1.5;

impl Snapshot {
    /// A text for each placed feature that is dropped, buried or cut by the main route, and for each
    /// such lake that would spill. It depends on the seed, unlike [`Spec::warnings`](crate::spec::Spec::warnings).
    pub fn feature_warnings(&self) -> Vec<String> {
        let (mut rock, mut route) = (Generated::new(self), None);
        let warnings = self.placed_features().filter_map(|(slot, entry, def)| {
            let problem = match self.standing(slot, entry) {
                None => why_dropped(self, def)?,
                Some((instance, at)) => {
                    let route = route.get_or_insert_with(|| self.route().points);
                    let inspection = Inspection { snapshot: self, instance, def, rock: &mut rock };
                    inspection.problem(at.into(), route)?
                }
            };
            let name =
                if def.name.is_empty() { String::new() } else { format!(", {:?},", def.name) };
            let stratum = &self.plan.stratum(slot).def.name;
            Some(format!("`features[{entry}]` in stratum {stratum:?}{name} {problem}"))
        });
        warnings.collect()
    }
}

/// `None` if the spec's own warnings say why.
fn why_dropped(snapshot: &Snapshot, def: &FeatureDef) -> Option<String> {
    let solid = def.shape.as_ref().and_then(|name| snapshot.plan.spec().solid(name));
    if solid.is_some_and(|solid| solid.extent.is_none()) {
        return None;
    }
    let anchor = match def.anchor {
        FeatureAnchor::Floor => Some("there is no floor below it in its stratum"),
        FeatureAnchor::Ceiling => Some("there is no ceiling above it in its stratum"),
        FeatureAnchor::None => None,
    };
    let filter = def.r#where.as_ref().map(|_| "its origin is outside its `where`");
    let causes: Vec<_> = anchor.into_iter().chain(filter).collect();
    Some(format!("is not placed: {}", causes.join(", or ")))
}

struct Inspection<'a> {
    snapshot: &'a Snapshot,
    instance: &'a Instance,
    def: &'a FeatureDef,
    rock: &'a mut Generated,
}

impl Inspection<'_> {
    /// Worded to follow the feature's name.
    fn problem(mut self, at: DVec3, route: &[[f64; 3]]) -> Option<String> {
        let buried = || format!("is buried: there is only rock around {}", point(at));
        match self.def.action {
            FeatureAction::Paint => None,
            FeatureAction::Prop => {
                let voxel = self.snapshot.scale().nearest_voxel(at);
                let is_buried =
                    [-2, 0, 2].iter().all(|&up| self.rock.is_rock(voxel + IVec3::Z * up));
                (is_buried && self.def.anchor == FeatureAnchor::None).then(buried)
            }
            _ if self.instance.bounds.is_endless() => None,
            FeatureAction::Flood => self.lake_problem(at),
            _ if self.def.route => None,
            FeatureAction::Carve | FeatureAction::Fill => {
                if let Some(foot) = self.cut_by(route) {
                    return Some(format!("is cut by the main route at {}", point(foot)));
                }
                let rim = self.samples().1;
                (!rim.is_empty() && rim.iter().all(|&(_, outside)| self.rock.is_rock(outside)))
                    .then(buried)
            }
        }
    }

    fn lake_problem(&mut self, at: DVec3) -> Option<String> {
        let (scale, (inside, rim)) = (self.snapshot.scale(), self.samples());
        let mut is_wet = |voxel: IVec3, depth: f64| {
            scale.metres(voxel).z < at.z - depth && !self.rock.is_rock(voxel)
        };
        if !inside.is_empty() && !inside.iter().any(|&voxel| is_wet(voxel, 0.0)) {
            return Some(format!("is buried: its shape has no air under {}", point(at)));
        }
        let (_, leak) = rim
            .into_iter()
            .find(|&(inside, outside)| is_wet(inside, 0.0) && is_wet(outside, SPILL_DEPTH))?;
        let leak = point(scale.metres(leak));
        Some(format!(
            "would spill at {leak}, where there is air beside it; lower it or widen its shape"
        ))
    }

    fn cut_by(&self, route: &[[f64; 3]]) -> Option<DVec3> {
        let walker = &self.snapshot.plan.spec().def().walker;
        let is_fill = self.def.action == FeatureAction::Fill;
        let rise = DVec3::Z * if is_fill { walker.height.metres() / 2.0 } else { -BED_DEPTH };
        let feet = route.iter().map(|&foot| DVec3::from(foot));
        let feet: Vec<_> =
            feet.filter(|&foot| self.instance.bounds.contains(foot + rise)).collect();
        let voxels: Vec<_> =
            feet.iter().map(|&foot| self.snapshot.scale().nearest_voxel(foot + rise)).collect();
        let distances = self.instance.distances(&self.snapshot.plan, &voxels);
        // A later feature may have cut it already.
        let is_cut = |&index: &usize| {
            distances[index] < 0.0
                && self.snapshot.plan.is_rock_unbuilt(self.instance.slot, voxels[index]) == is_fill
        };
        (0..feet.len()).find(is_cut).map(|index| feet[index])
    }

    /// Points inside its shape; and pairs of neighbours, one inside it and one outside.
    fn samples(&self) -> (Vec<IVec3>, Vec<(IVec3, IVec3)>) {
        let bounds = self.instance.bounds.within_world();
        let voxels = self.snapshot.scale().enclose(bounds.min, bounds.max);
        let step = ((voxels.max - voxels.min).max_element() / MAX_SAMPLES).max(2);
        let size = (voxels.max - voxels.min) / step + 4;
        let grid = VoxelBox { min: IVec3::ZERO, max: size - 1 };
        let voxel = |place: IVec3| voxels.min + (place - 1) * step;
        let all: Vec<_> = grid.points().map(voxel).collect();
        let distances = self.instance.distances(&self.snapshot.plan, &all);
        let distance =
            |place: IVec3| distances[(place.z + size.z * (place.y + size.y * place.x)) as usize];

        let inside = || grid.points().filter(|&place| distance(place) < OUTSIDE);
        let pairs = inside().flat_map(|place| NEIGHBORS.map(|way| (place, place + way)));
        let rim = pairs.filter(|&(_, next)| grid.contains(next) && distance(next) >= OUTSIDE);
        (
            inside().map(voxel).collect(),
            rim.map(|(place, next)| (voxel(place), voxel(next))).collect(),
        )
    }
}

fn point(DVec3 { x, y, z }: DVec3) -> String {
    format!("({x:.1}, {y:.1}, {z:.1})")
}
