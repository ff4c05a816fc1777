//! Landmarks. Whether one stands depends only on the spec, never on what else is loaded.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::site::{Surveyor, outward};
use super::squares_over;
use crate::generate::plan::Plan;
use crate::generate::prop::Prop;
use crate::generate::spec::{Anchor, LandmarkDef};
use crate::lattice::dice::Dice;
use crate::world::edits::ChunkCoord;

/// A place that may get a landmark.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    entry: usize,
    place: DVec2,
    /// It takes the accepted surface that is nearest to this Z.
    height: f64,
    dice: Dice,
}

/// An entry's candidates in a rectangle in metres, which includes its lower sides alone.
pub(super) fn candidates(
    plan: &Plan,
    slot: usize,
    entry: usize,
    [min, max]: [DVec2; 2],
) -> Vec<Candidate> {
    let (stratum, dice) = (plan.stratum(slot), plan.setting(slot).dice.of("landmark").nth(entry));
    let def = &stratum.def.landmarks[entry];
    let candidate = |at: DVec3, dice: Dice, chance: f64| {
        let is_inside = at.xy().cmpge(min).all() && at.xy().cmplt(max).all();
        (is_inside && dice.chance(chance)).then_some(Candidate {
            entry,
            place: at.xy(),
            height: at.z,
            dice,
        })
    };
    if def.anchor == Anchor::Lattice {
        let spacing = def.spacing.metres();
        let cells = squares_over(min, max, spacing).filter_map(|cell| {
            let dice = dice.at(cell.extend(0));
            candidate(
                (dice.in_cell(cell, def.jitter) * spacing).extend(stratum.top),
                dice,
                def.probability,
            )
        });
        return cells.collect();
    }
    let descents = if def.at_descent { plan.passages_from(slot) } else { &[] };
    let arrivals =
        slot.checked_sub(1).filter(|_| def.at_arrival).map(|above| plan.passages_from(above));
    let descents = descents
        .iter()
        .zip(0..)
        .map(|(passage, n)| (passage.departure(), dice.of("descent").nth(n)));
    let arrivals = arrivals
        .unwrap_or_default()
        .iter()
        .zip(0..)
        .map(|(passage, n)| (passage.arrival(), dice.of("arrival").nth(n)));
    descents
        .chain(arrivals)
        .filter_map(|(at, dice)| candidate(at.into(), dice, def.mouth_probability))
        .collect()
}

impl Candidate {
    /// Its landmark, if it finds a surface and no other that does excludes it.
    pub fn standing(&self, surveyor: &mut Surveyor) -> Option<Prop> {
        let (plan, slot) = (Arc::clone(&surveyor.snapshot.plan), surveyor.slot);
        let prop = self.snapped(surveyor)?;
        self.rivals(&plan, slot).all(|rival| rival.snapped(surveyor).is_none()).then_some(prop)
    }

    /// Those of a higher rank that would exclude it.
    pub fn rivals(self, plan: &Plan, slot: usize) -> impl Iterator<Item = Self> {
        let defs = &plan.stratum(slot).def.landmarks;
        let rank =
            |candidate: &Self| (defs[candidate.entry].priority, candidate.dice.of("rank").bits());
        defs.iter().enumerate().flat_map(move |(entry, def)| {
            let radius = def.exclusion_radius.metres();
            let near = candidates(plan, slot, entry, [self.place - radius, self.place + radius]);
            near.into_iter().filter(move |rival| {
                rank(rival) > rank(&self) && rival.place.distance(self.place) < radius
            })
        })
    }

    /// Does one thing toward finding its surface, which the plan keeps. Returns false if it had that.
    pub fn prepare(&self, surveyor: &mut Surveyor) -> bool {
        let (plan, scale) = (&surveyor.snapshot.plan, surveyor.snapshot.scale());
        let stratum = plan.stratum(surveyor.slot);
        let setting = plan.setting(stratum.slot);
        let is_missing = !setting.memos.landmarks.has(setting.memo_key(self.dice));
        // The field is prepared a whole chunk at a time.
        let ends = [stratum.bottom, stratum.top]
            .map(|z| ChunkCoord::of(scale.nearest_voxel(self.place.extend(z))).voxels());
        let column = ends[0].union(ends[1]);
        if is_missing && !plan.prepare(column) {
            self.snapped(surveyor);
        }
        is_missing
    }

    fn snapped(&self, surveyor: &mut Surveyor) -> Option<Prop> {
        let plan = Arc::clone(&surveyor.snapshot.plan);
        let (stratum, scale) = (plan.stratum(surveyor.slot), plan.spec().scale());
        let snap = |_| {
            let LandmarkDef { profile, orb, r#where, .. } = &stratum.def.landmarks[self.entry];
            let start = scale.nearest_voxel(self.place.extend(self.height));
            let reach = ((stratum.top - stratum.bottom) / scale.voxel_size()) as i32;
            let site = surveyor.first(start.xy(), outward(start.z, reach), |surveyor, site| {
                surveyor.accepts(profile, site) && surveyor.admits(r#where.as_deref(), site)
            });
            let prop =
                site.map(|site| Prop::new(profile, &site, self.dice).into_landmark(orb.clone()));
            (prop, profile.asset.len())
        };
        let setting = plan.setting(stratum.slot);
        Option::clone(&setting.memos.landmarks.get(setting.memo_key(self.dice), snap))
    }
}

/// An entry's candidates whose clear radius may reach a rectangle in metres.
pub(super) fn clearing(
    plan: &Plan,
    slot: usize,
    entry: usize,
    [min, max]: [DVec2; 2],
) -> Vec<Candidate> {
    let def = &plan.stratum(slot).def.landmarks[entry];
    let reach = def.clear_radius.metres() + def.profile.greatest_shift() + 1.0;
    if def.clear_radius.metres() > 0.0 {
        candidates(plan, slot, entry, [min - reach, max + reach])
    } else {
        Vec::new()
    }
}

/// Keeps the decorations that are not within a landmark's clear radius.
pub(super) fn clear<T>(
    decorations: &mut Vec<T>,
    position: impl Fn(&T) -> [f64; 3],
    surveyor: &mut Surveyor,
) {
    let (plan, slot) = (Arc::clone(&surveyor.snapshot.plan), surveyor.slot);
    let place = |decoration: &T| DVec3::from(position(decoration)).xy();
    for (entry, def) in plan.stratum(slot).def.landmarks.iter().enumerate() {
        let radius = def.clear_radius.metres();
        let places = decorations.iter().map(place).filter(|_| radius > 0.0);
        let Some([min, max]) =
            places.map(|at| [at; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        else {
            continue;
        };
        for candidate in clearing(&plan, slot, entry, [min, max]) {
            if decorations.is_empty() {
                return;
            }
            if let Some(middle) =
                candidate.standing(surveyor).map(|prop| DVec3::from(prop.position).xy())
            {
                decorations.retain(|decoration| place(decoration).distance(middle) >= radius);
            }
        }
    }
}
