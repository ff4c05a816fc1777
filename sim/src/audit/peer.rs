//! A second world that follows a host through its records alone.

use speleo_engine::{InstructionSet, Seams};
use speleo_formats::save::{Allowance, Body, Message};
use std::io;
use std::sync::Arc;

use super::{Violation, require, sample};
use crate::{Brush, Budget, Config, Edit, Effect, Misfit, Source, View, World};

/// It predicts what it is about to apply at one sequence number in this many.
const PREDICTION_INTERVAL: u64 = 4;

/// A peer with no viewers.
pub struct Peer(World);

impl Peer {
    /// Starts from a copy of the host's state.
    pub fn new(host: &View) -> io::Result<Self> {
        let (spec, config) =
            (host.snapshot().plan().spec().clone(), Config { threads: 1, ..Config::default() });
        let mut peer = Self(World::new(spec, config).map_err(io::Error::other)?);
        peer.start_over(host).map_err(io::Error::other)?;
        Ok(peer)
    }

    /// Applies the host's new records. Fails if it then has another hash.
    pub fn follow(&mut self, host: &View) -> Result<(), Violation> {
        let handle = self.0.handle();
        if handle.view().sequence() != host.sequence() {
            let records = host.records(handle.view().sequence()).map_err(refused)?;
            if host.sequence().is_multiple_of(PREDICTION_INTERVAL) {
                self.predict_and_apply(&records)?;
            } else {
                handle.apply(&records).map_err(refused)?;
            }
        }
        self.finish_commands()?;
        let state =
            |view: &View| (view.sequence(), view.snapshot().hash(), view.spent(), view.undoable());
        require!(
            state(&handle.view()) == state(host),
            "the peer differs from the host at record {}",
            host.sequence()
        );
        Ok(())
    }

    /// If the first record is of edits, it predicts those, and then a hole that the host never digs.
    fn predict_and_apply(&mut self, records: &[Arc<[u8]>]) -> Result<(), Violation> {
        let (handle, before) = (self.0.handle(), self.0.handle().view().snapshot().hash());
        let first = records.first().cloned().unwrap_or_default();
        let edits = match Message::decode(first, &mut Allowance::for_delivery()) {
            Ok(Message { body: Body::Record(record), .. }) => record.edits().to_vec(),
            _ => Vec::new(),
        };
        let Some(brush) = edits.first().map(|edit| edit.brush) else {
            return handle.apply(records).map(drop).map_err(refused);
        };
        let right = handle.predict_group(edits).map_err(refused)?.number();
        let predicted = self.finish_commands()?.remove(0);
        let wrong =
            handle.predict(Edit::carve(brush).with_strength(0.5)).map_err(refused)?.number();
        self.finish_commands()?;
        require!(handle.view().snapshot().hash() == before, "predictions change the peer's hash");
        handle.apply_and_retire(records, &[right]).map_err(refused)?;
        let real = self.finish_commands()?.remove(0);
        require!(
            !real.pieces.is_empty()
                || (&real.removed, &real.added) == (&predicted.removed, &predicted.added),
            "record {} does not yield what its prediction did",
            real.sequence
        );
        handle.retire(&[wrong]).map(drop).map_err(refused)
    }

    /// Digs a hole of its own. Fails unless it then refuses to follow the host, and equals the host
    /// again once it has started over.
    pub fn stray_and_start_over(&mut self, host: &View, at: [f64; 3]) -> Result<(), Violation> {
        let handle = self.0.handle();
        // The world's budgets may forbid the dig.
        if handle.edit(Edit::carve(Brush::Sphere { center: at, radius: 1.0 })).is_ok() {
            self.finish_commands()?;
            let answer = handle.apply(&host.records(host.sequence()).map_err(refused)?);
            require!(
                answer == Err(Misfit::OwnRecords.into()),
                "a peer with a record of its own answers {answer:?}"
            );
        }
        self.start_over(host)?;
        self.follow(host)
    }

    fn start_over(&mut self, host: &View) -> Result<(), Violation> {
        self.0.handle().start_over(&host.to_bytes()).map_err(refused)?;
        self.finish_commands().map(drop)
    }

    /// Returns what they did.
    fn finish_commands(&mut self) -> Result<Vec<Effect>, Violation> {
        let mut effects = Vec::new();
        while !self.0.is_idle() {
            for outcome in &self.0.step(Budget::Lockstep).map_err(refused)?.outcomes {
                effects.extend_from_slice(outcome.result.as_ref().map_err(refused)?.effects());
            }
        }
        Ok(effects)
    }

    /// Fails unless one in `stride` of the host's current level-0 meshes, from the `phase`th, is
    /// the same when built from the peer's world. The host's state must also survive as bytes.
    pub fn check_content(
        &self,
        host: &World,
        stride: usize,
        phase: usize,
    ) -> Result<(), Violation> {
        let (own, view) = (self.0.handle().view(), host.handle().view());
        // A peer never sees the host's predictions.
        let is_recorded = view.predictions().is_empty();
        let is_current =
            |tile| view.outdated.is_none() && view.tiles.is_current(tile) && is_recorded;
        let meshes = host
            .meshes()
            .into_iter()
            .filter(|mesh| mesh.tile().level == 0 && is_current(mesh.tile()));
        for (own, mesh) in sample(&own, InstructionSet::best(), meshes, stride, phase) {
            let expected = super::rebuild(host, &own, mesh.tile(), Seams::NONE);
            require!(expected.as_ref() == Some(&*mesh), "the peer's {} differs", mesh.tile());
        }
        let restored = Source::from_bytes(&view.to_bytes())
            .map_err(|error| Violation(format!("the state {error}")))?;
        require!(
            restored.snapshot().hash() == view.snapshot().hash(),
            "the state does not survive as bytes"
        );
        Ok(())
    }
}

fn refused(error: impl std::fmt::Display) -> Violation {
    Violation(format!("the peer cannot follow the host: {error}"))
}
