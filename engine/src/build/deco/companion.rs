//! Props in rings around other props.

use glam::{IVec2, Vec3Swizzles};

use super::site::{Site, Surveyor, outward};
use crate::generate::prop::Prop;
use crate::generate::spec::{CompanionDef, DecorationDef};
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::schema::{Length, Range};

/// The most companions tried around one decoration, theirs included.
const MAX_PER_PARENT: usize = 256;
/// A companion looks for its surface this many metres above and below its parent, and as many more
/// as its ring is wide.
const SNAP_REACH: f64 = 2.0;

/// One decoration's companions, placed one at a time.
pub(super) struct Family {
    parent: Site,
    /// The index of each one's entry, its column and its dice; the next one last.
    waiting: Vec<(usize, IVec2, Dice)>,
    tries: usize,
}

impl Family {
    pub fn new(def: &DecorationDef, parent: Site, dice: Dice, scale: Scale) -> Self {
        let rings = def.companions.iter().enumerate().flat_map(|(entry, def)| {
            let ring = ring(
                &parent,
                dice.of("companion").nth(entry),
                def.probability,
                def.count,
                def.radius,
                scale,
            );
            ring.map(move |(column, dice)| (entry, column, dice))
        });
        let mut waiting: Vec<_> = rings.take(MAX_PER_PARENT).collect();
        waiting.reverse();
        Self { parent, tries: waiting.len(), waiting }
    }

    /// Places one companion and its own. Returns false if there was none left.
    pub fn place_next(
        &mut self,
        def: &DecorationDef,
        surveyor: &mut Surveyor,
        props: &mut Vec<Prop>,
    ) -> bool {
        let Some((entry, column, dice)) = self.waiting.pop() else { return false };
        let (def, scale) = (&def.companions[entry], surveyor.snapshot.scale());
        let site = if def.snap {
            let reach = (snap_reach(def) / scale.voxel_size()) as i32;
            let height = self.parent.voxels[0].z.min(self.parent.voxels[1].z);
            surveyor.find(&def.profile, column, outward(height, reach))
        } else {
            Some(self.parent.moved_to(column, scale))
                .filter(|site| surveyor.accepts(&def.profile, site))
        };
        let Some(site) = site else { return true };
        props.push(Prop::new(&def.profile, &site, dice));

        for (entry, def) in def.companions.iter().enumerate() {
            let ring = ring(
                &site,
                dice.of("companion").nth(entry),
                def.probability,
                def.count,
                def.radius,
                scale,
            );
            for (column, dice) in ring.take(MAX_PER_PARENT - self.tries) {
                self.tries += 1;
                let site = site.moved_to(column, scale);
                props.extend(
                    surveyor
                        .accepts(&def.profile, &site)
                        .then(|| Prop::new(&def.profile, &site, dice)),
                );
            }
        }
        true
    }
}

/// How far a decoration or any of its companions can be from its site along any axis, in metres.
pub(super) fn reach(def: &DecorationDef) -> f64 {
    let companions = def.companions.iter().map(|def| {
        let own =
            def.companions.iter().map(|sub| sub.radius.max.metres() + sub.profile.greatest_shift());
        snap_reach(def) + own.fold(def.profile.greatest_shift(), f64::max)
    });
    companions.fold(def.profile.greatest_shift(), f64::max)
}

fn snap_reach(def: &CompanionDef) -> f64 {
    SNAP_REACH + def.radius.max.metres()
}

/// Each member's column and dice.
fn ring(
    around: &Site,
    dice: Dice,
    probability: f64,
    count: Range<u32>,
    radius: Range<Length>,
    scale: Scale,
) -> impl Iterator<Item = (IVec2, Dice)> + use<> {
    let drawn = dice.of("count").between(count.min.into(), f64::from(count.max) + 1.0) as usize;
    let middle = around.position;
    (0..if dice.chance(probability) { drawn } else { 0 }).map(move |member| {
        let dice = dice.nth(member);
        let offset = dice.of("heading").heading() * dice.of("radius").metres(radius);
        (scale.nearest_voxel(middle + offset.extend(0.0)).xy(), dice)
    })
}
