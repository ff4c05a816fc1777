//! Places the props of one cell, in slices.

use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};

use super::companion::Family;
use super::feature;
use super::landmark::{self, Candidate};
use super::march::{March, Sprout};
use super::site::Surveyor;
use super::{CellCoord, Layer};
use crate::generate::plan::Instance;
use crate::generate::prop::Prop;
use crate::world::snapshot::Snapshot;

/// A slice ends after this many props and blocks of the field.
const SLICE: usize = 96;

/// A cell has at most this many props. The rest are not placed.
pub(super) const MAX_PROPS: usize = 1 << 18;

/// The most landmarks that are found ahead of need.
const MAX_PREPARED: usize = 32;

/// Places props on the generated rock. [`Prop::stands_in`] applies the edits.
pub struct CellBuilder {
    surveyor: Surveyor,
    march: Option<March>,
    /// The decorations whose companions are still to come, and the family in progress.
    parents: Vec<Sprout>,
    family: Option<(usize, Family)>,
    candidates: Vec<Candidate>,
    /// The copies of features that are still to be placed.
    copies: Vec<Instance>,
    /// The landmarks that it is likely to ask about, once they are listed.
    unsnapped: Option<Vec<Candidate>>,
    cell: CellCoord,
    props: Vec<Prop>,
}

impl CellBuilder {
    /// Rolls the cell's columns or candidates.
    pub fn new(snapshot: &Snapshot, cell: CellCoord) -> Self {
        let mut copies = Vec::new();
        let (march, candidates) = match cell.layer {
            Layer::FEATURES => {
                let corners = cell.bounds(&snapshot.plan).map(DVec3::from);
                copies = feature::starting_in(&snapshot.plan, cell.slot, corners);
                (None, Vec::new())
            }
            Layer::Decorations(tier) => (Some(March::new(snapshot, tier, cell)), Vec::new()),
            Layer::Landmarks(entry) => {
                let corners = cell.bounds(&snapshot.plan).map(|corner| DVec3::from(corner).xy());
                (None, landmark::candidates(&snapshot.plan, cell.slot, entry.into(), corners))
            }
        };
        let surveyor = Surveyor::new(snapshot, cell.slot);
        Self {
            surveyor,
            march,
            parents: Vec::new(),
            family: None,
            candidates,
            copies,
            unsnapped: None,
            cell,
            props: Vec::new(),
        }
    }

    /// Works out one missing piece of the plan that its next slice needs. Returns false if there was none.
    pub fn prepare(&mut self) -> bool {
        let (plan, slot) = (Arc::clone(&self.surveyor.snapshot.plan), self.cell.slot);
        let remaining = self.march.as_ref().and_then(March::remaining);
        if remaining.is_some_and(|voxels| plan.prepare(voxels)) {
            return true;
        }
        let unsnapped = self.unsnapped.get_or_insert_with(|| {
            let corners = self.cell.bounds(&plan).map(|corner| DVec3::from(corner).xy());
            let entries =
                (0..plan.stratum(slot).def.landmarks.len()).filter(|_| remaining.is_some());
            let clearing =
                entries.flat_map(|entry| landmark::clearing(&plan, slot, entry, corners));
            let own = clearing.chain(self.candidates.iter().copied());
            own.flat_map(|own| own.rivals(&plan, slot).chain([own])).take(MAX_PREPARED).collect()
        });
        while let Some(candidate) = unsnapped.last() {
            if candidate.prepare(&mut self.surveyor) {
                return true;
            }
            unsnapped.pop();
        }
        false
    }

    /// Does a slice. Returns true once there is no more to find.
    pub fn advance(&mut self) -> bool {
        if let Some(mut march) = self.march.take() {
            if !march.advance(&mut self.surveyor) {
                self.march = Some(march);
                return false;
            }
            self.parents = march.finish(&self.surveyor);
            landmark::clear(&mut self.parents, |sprout| sprout.prop.position, &mut self.surveyor);
        }
        let work = |this: &Self| this.surveyor.generated.evaluated + this.props.len();
        let end = work(self) + SLICE;
        while work(self) < end {
            if !self.place_next() {
                return true;
            }
        }
        false
    }

    /// The props, by id.
    pub fn finish(mut self) -> Vec<Prop> {
        while !self.advance() {}
        if self.family.is_some() {
            landmark::clear(&mut self.props, |prop| prop.position, &mut self.surveyor);
        }
        self.props.sort_by_key(|prop| prop.id);
        self.props
    }

    /// Returns false if there was nothing left.
    fn place_next(&mut self) -> bool {
        if self.props.len() >= MAX_PROPS {
            return false;
        }
        if let Some(copy) = self.copies.pop() {
            self.props.extend(feature::settled(&copy, &mut self.surveyor));
            return true;
        }
        if let Some(candidate) = self.candidates.pop() {
            self.props.extend(candidate.standing(&mut self.surveyor));
            return true;
        }
        let plan = Arc::clone(&self.surveyor.snapshot.plan);
        let stratum = plan.stratum(self.cell.slot);
        let def = |entry: usize| stratum.decorations().nth(entry).expect("it came from this list");
        if let Some((entry, family)) = &mut self.family
            && family.place_next(def(*entry), &mut self.surveyor, &mut self.props)
        {
            return true;
        }
        let Some(Sprout { entry, site, dice, prop }) = self.parents.pop() else { return false };
        self.props.push(prop);
        self.family = Some((entry, Family::new(def(entry), site, dice, plan.spec().scale())));
        true
    }
}
