//! Edits with no frames around them, for tests that make thousands.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use speleo::spec::Spec;
use speleo::{Brush, Edit, Effect, Hit, InstructionSet, Snapshot, Volumes};
use speleo_engine::{Editor, Ledger, Record};

use crate::host::Random;

pub struct Digger(pub Editor);

/// Cubic metres by rock type.
pub type Stock = BTreeMap<String, f64>;

impl Digger {
    pub fn new(spec: &Spec) -> Self {
        Self(Editor::new(Ledger::new(spec.clone(), InstructionSet::best())))
    }

    pub fn snapshot(&self) -> &Snapshot {
        self.0.ledger().snapshot()
    }

    pub fn apply(&mut self, edit: Edit) -> Effect {
        self.0.apply(&Record::Edit(edit)).unwrap()
    }

    pub fn undo(&mut self) {
        self.0.apply(&Record::Undo).unwrap();
    }

    pub fn cast(&self, from: DVec3, to: DVec3) -> Option<Hit> {
        self.snapshot().raycast(from.into(), to.into()).unwrap()
    }

    /// The first rock under a point.
    pub fn below(&self, from: [f64; 3]) -> Hit {
        self.cast(from.into(), DVec3::from(from) - DVec3::Z * 9.0).unwrap()
    }

    /// The rock within so many metres of a point along each axis.
    pub fn stock(&self, center: [f64; 3], half: f64) -> Stock {
        let survey = self.snapshot().survey(center.map(|at| at - half), center.map(|at| at + half));
        stock_of(&survey.unwrap().volume)
    }
}

pub fn stock_of(volumes: &Volumes) -> Stock {
    volumes.iter().map(|(rock, volume)| (rock.to_string(), *volume)).collect()
}

/// Adds `sign` times some volumes. A rock type that runs out is dropped.
pub fn add_to(stock: &mut Stock, volumes: &Volumes, sign: f64) {
    for (rock, volume) in volumes {
        *stock.entry(rock.to_string()).or_default() += sign * volume;
    }
    stock.retain(|_, volume| *volume != 0.0);
}

pub fn random_turn(random: &mut Random) -> DQuat {
    DQuat::from_array([(); 4].map(|()| random.unit() - 0.5)).normalize()
}

pub fn turned_box(center: DVec3, half_extents: [f64; 3], turn: DQuat) -> Brush {
    Brush::Box { center: center.into(), half_extents, rotation: turn.as_quat().into() }
}
