//! The requests that change a world's state, or carry it elsewhere.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use serde_json::{Number, Value, json};
use speleo::{Action, Applied, Edit, PropId, Refusal, Ticket};

use super::stroke::{effect_json, piece_json};
use super::{Driver, Member, Stroke};
use crate::console::hex;
use crate::flags::{load_source, parse_seed};

/// The longest file that `start_over` reads.
const MAX_STATE_BYTES: u64 = 256 << 20;

impl Driver {
    /// Unless `wait` is false, runs frames until a command ends, and words what it did.
    pub(super) fn conclude(
        &mut self,
        ticket: Ticket,
        wait: Option<bool>,
        word: impl FnOnce(&Self, &Applied) -> Value,
    ) -> anyhow::Result<Value> {
        if wait == Some(false) {
            self.unawaited.insert(ticket);
            return Ok(Value::Null);
        }
        let applied = self.wait_for(ticket)?;
        Ok(word(self, &applied))
    }

    /// The reply to a request whose answer comes with that of a later `frames` or `settle`.
    pub(super) fn answer_later(&mut self, ticket: Ticket) -> Value {
        self.unawaited.insert(ticket);
        json!({"ticket": ticket.number()})
    }

    pub(super) fn edit(&mut self, action: Action, stroke: &Stroke) -> anyhow::Result<Value> {
        let edit = stroke.to_edit(action, &self.spec())?;
        if stroke.predict == Some(true) {
            return self.predict(vec![edit], stroke.wait);
        }
        self.conclude(self.handle.edit(edit)?, stroke.wait, Self::effect)
    }

    pub(super) fn group(
        &mut self,
        members: &[Member],
        tag: Option<u64>,
        predict: Option<bool>,
        wait: Option<bool>,
    ) -> anyhow::Result<Value> {
        let read = |member: &Member| {
            let (action, stroke) = member.parts();
            ensure!(
                stroke.wait.or(stroke.predict).is_none(),
                "`wait` and `predict` belong to the group, not to one of its edits"
            );
            let edit = stroke.to_edit(action, &self.spec())?;
            edit.check()?;
            Ok(edit)
        };
        let edits = members
            .iter()
            .enumerate()
            .map(|(index, member)| read(member).with_context(|| format!("edits[{index}]")));
        let mut edits = edits.collect::<anyhow::Result<Vec<_>>>()?;
        if let Some(first) = edits.first_mut().filter(|_| tag.is_some()) {
            ensure!(
                first.tag.is_none(),
                "a group's `tag` is that of its first edit; give only one of them"
            );
            first.tag = tag;
        }
        if predict == Some(true) {
            return self.predict(edits, wait);
        }
        self.conclude(self.handle.group(edits)?, wait, Self::effect)
    }

    fn predict(&mut self, edits: Vec<Edit>, wait: Option<bool>) -> anyhow::Result<Value> {
        let ticket = self.handle.predict_group(edits)?;
        let mut reply = self.conclude(ticket, wait, Self::effect)?;
        reply["prediction"] = ticket.number().into();
        Ok(reply)
    }

    fn effect(&self, applied: &Applied) -> Value {
        applied.effects().iter().map(effect_json).next().into()
    }

    /// The one that stamps take their shapes from.
    pub(super) fn spec(&self) -> speleo::spec::Spec {
        self.handle.view().snapshot().plan().spec().clone()
    }

    pub(super) fn sequence(&self, _: &Applied) -> Value {
        json!({"sequence": self.handle.view().sequence()})
    }

    pub(super) fn harvest(
        &mut self,
        id: &str,
        unseen: Option<bool>,
        wait: Option<bool>,
    ) -> anyhow::Result<Value> {
        let id = u64::from_str_radix(id, 16)
            .ok()
            .map(PropId)
            .with_context(|| format!("`id` must be 16 hex digits, not {id:?}"))?;
        // Refused before any frame runs, so that the line changes nothing at all.
        let is_held = || self.world.props().iter().any(|prop| prop.id == id);
        ensure!(unseen == Some(true) || is_held(), Refusal::NoSuchProp(id));
        self.conclude(self.handle.harvest_unseen(id)?, wait, Self::sequence)
    }

    pub(super) fn reconfigure(
        &mut self,
        world: Option<&Path>,
        seed: Option<&Number>,
        wait: Option<bool>,
    ) -> anyhow::Result<Value> {
        ensure!(world.is_some() || seed.is_some(), "`reconfigure` needs `world`, `seed` or both");
        let mut spec = match (world, &self.queued_spec) {
            (Some(world), _) => {
                let source = load_source(world, self.mesh_access)?;
                self.outputs.spare_world(world);
                source.snapshot().plan().spec().clone()
            }
            (None, Some((ticket, spec))) if self.unawaited.contains(ticket) => spec.clone(),
            (None, _) => self.spec(),
        };
        if let Some(seed) = seed {
            spec = spec.with_seed(parse_seed(&seed.to_string()).map_err(anyhow::Error::msg)?);
        }
        let ticket = self.handle.reconfigure(spec.clone())?;
        self.queued_spec = Some((ticket, spec));
        self.conclude(ticket, wait, |driver, _| {
            let view = driver.handle.view();
            json!({"hash": hex(view.snapshot().hash()), "sequence": view.sequence()})
        })
    }

    pub(super) fn records(&mut self, since: u64, wait: Option<bool>) -> anyhow::Result<Value> {
        if wait == Some(false) {
            return Ok(self.answer_later(self.handle.request_records(since)?));
        }
        let view = self.handle.view();
        Ok(records_json(&view.records(since)?, view.sequence()))
    }

    pub(super) fn apply(
        &mut self,
        records: &[impl AsRef<str>],
        retire: &[u64],
    ) -> anyhow::Result<Value> {
        let decode = |(index, text): (_, &str)| {
            BASE64.decode(text).with_context(|| format!("`records[{index}]` is damaged"))
        };
        let records = records
            .iter()
            .map(AsRef::as_ref)
            .enumerate()
            .map(decode)
            .collect::<anyhow::Result<Vec<_>>>()?;
        self.conclude(self.handle.apply_and_retire(&records, retire)?, None, |driver, applied| {
            let pieces = applied.effects().iter().flat_map(|effect| &effect.pieces);
            let tags: Vec<_> = applied.effects().iter().flat_map(|effect| &effect.tags).collect();
            json!({"sequence": driver.handle.view().sequence(), "tags": tags, "pieces": pieces.map(|piece| piece_json(piece)).collect::<Value>()})
        })
    }

    pub(super) fn state(&self, to: Option<&Path>) -> anyhow::Result<Value> {
        let view = self.handle.view();
        let (state, mut reply) = (view.to_bytes(), json!({"sequence": view.sequence()}));
        match to {
            Some(path) => self.outputs.write(path, |file| file.write_all(&state))?,
            None => reply["state"] = BASE64.encode(state).into(),
        }
        Ok(reply)
    }

    pub(super) fn start_over(
        &mut self,
        state: Option<&str>,
        from: Option<&Path>,
    ) -> anyhow::Result<Value> {
        let state = match (state, from) {
            (Some(text), None) => BASE64.decode(text).context("`state` is damaged")?,
            (None, Some(path)) => {
                read_state(path).with_context(|| format!("cannot read {}", path.display()))?
            }
            _ => bail!("`start_over` needs either `state` or `from`"),
        };
        let ticket = self.handle.start_over(&state)?;
        // The mirroring peer cannot follow this through records.
        let had_peer = self.peer.take().is_some();
        let applied = self.wait_for(ticket)?;
        if had_peer {
            self.add_peer()?;
        }
        Ok(self.sequence(&applied))
    }

    pub(super) fn flush(&mut self) -> anyhow::Result<Value> {
        ensure!(self.handle.flushed() != Err(Refusal::NoSave), "`flush` needs a run with --save");
        while !self.unawaited.is_empty() {
            self.frame(None)?;
        }
        Ok(json!({"sequence": self.handle.flush()?}))
    }
}

pub(super) fn records_json(records: &[Arc<[u8]>], sequence: u64) -> Value {
    let records: Value = records.iter().map(|record| BASE64.encode(record)).collect();
    json!({"records": records, "sequence": sequence})
}

fn read_state(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let length = File::open(path)?.take(MAX_STATE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(
        length as u64 <= MAX_STATE_BYTES,
        "it is larger than the limit of {} MiB",
        MAX_STATE_BYTES >> 20
    );
    Ok(bytes)
}
