//! The requests that change a world's state, or carry it elsewhere.

use std::path::Path;

use anyhow::{Context, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use serde_json::{Number, Value, json};
use speleo::{Applied, PropId, Refusal, Ticket};

use super::Driver;
use super::stroke::{effect_json, piece_json};
use crate::console::hex;
use crate::flags::{load_source, parse_seed};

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

    pub(super) fn edit(&mut self, edit: speleo::Edit, wait: Option<bool>) -> anyhow::Result<Value> {
        self.conclude(self.handle.edit(edit)?, wait, |_, applied| {
            applied.effects().iter().map(effect_json).next().into()
        })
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
            (Some(world), _) => load_source(world)?.snapshot().plan().spec().clone(),
            (None, Some((ticket, spec))) if self.unawaited.contains(ticket) => spec.clone(),
            (None, _) => self.handle.view().snapshot().plan().spec().clone(),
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

    pub(super) fn records(&self, since: u64) -> anyhow::Result<Value> {
        let view = self.handle.view();
        let records: Value =
            view.records(since)?.iter().map(|record| BASE64.encode(record)).collect();
        Ok(json!({"records": records, "sequence": view.sequence()}))
    }

    pub(super) fn apply(&mut self, records: &[String]) -> anyhow::Result<Value> {
        let decode = |(index, text)| {
            BASE64.decode(text).with_context(|| format!("`records[{index}]` is damaged"))
        };
        let records = records.iter().enumerate().map(decode).collect::<anyhow::Result<Vec<_>>>()?;
        self.conclude(self.handle.apply(&records)?, None, |driver, applied| {
            let pieces = applied.effects().iter().flat_map(|effect| &effect.pieces);
            json!({"sequence": driver.handle.view().sequence(), "pieces": pieces.map(|piece| piece_json(piece)).collect::<Value>()})
        })
    }

    pub(super) fn flush(&mut self) -> anyhow::Result<Value> {
        ensure!(self.handle.flushed() != Err(Refusal::NoSave), "`flush` needs a run with --save");
        while !self.unawaited.is_empty() {
            self.frame(None)?;
        }
        Ok(json!({"sequence": self.handle.flush()?}))
    }
}
