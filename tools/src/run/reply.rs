//! Carries out each request and words its reply.

use std::sync::Arc;

use anyhow::ensure;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use speleo::spec::FeatureAction;
use speleo::{DensityCube, Feature, Grid, Sample, Viewer};
use speleo_engine::check_box;
use speleo_formats::GlbWriter;
use xxhash_rust::xxh3::xxh3_64;

use super::{Driver, Request, queries};
use crate::console::hex;

/// An audit compares one row of the density volume in this many times its stride. It shares no
/// factor with a cube's edge.
const VOLUME_STRIDE: usize = 263;
/// The most frames that one request runs.
const MAX_FRAMES: u64 = 10_000_000;

/// The answer to a request that was carried out.
pub enum Reply {
    /// An object with the fields besides `ok`, or null for none.
    Fields(Value),
    /// There can be millions, and each would take ten times the memory as JSON values.
    Samples(Vec<Sample>),
    /// With the names of the rock types.
    Grid(Grid, Vec<Arc<str>>),
}

impl Reply {
    pub fn into_fields(self) -> Value {
        match self {
            Self::Fields(fields) => fields,
            samples => json!(samples),
        }
    }
}

impl Serialize for Reply {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("ok", &true)?;
        match self {
            Self::Fields(fields) => {
                let mut fields = fields.as_object().into_iter().flatten();
                fields.try_for_each(|(name, value)| map.serialize_entry(name, value))?;
            }
            Self::Samples(all) => {
                map.serialize_entry("density", &Vec::from_iter(all.iter().map(|one| one.density)))?;
                map.serialize_entry(
                    "material",
                    &Vec::from_iter(all.iter().map(|one| &*one.material)),
                )?;
            }
            Self::Grid(grid, names) => {
                map.serialize_entry("size", &grid.size)?;
                map.serialize_entry("density", &grid.density)?;
                let materials = grid.rock.iter().map(|&rock| &*names[usize::from(rock)]);
                map.serialize_entry("material", &Vec::from_iter(materials))?;
            }
        }
        map.end()
    }
}

impl Driver {
    pub fn answer(&mut self, request: &Request) -> anyhow::Result<Reply> {
        let view = self.handle.view();
        if let Some(reply) = queries::answer(view.snapshot(), request)? {
            return Ok(reply);
        }
        if let Some((action, stroke)) = request.as_edit() {
            return self.edit(action, stroke).map(Reply::Fields);
        }
        Ok(Reply::Fields(match *request {
            Request::Viewer {
                id,
                at,
                detail_radius,
                distance,
                vertical_distance,
                collision_only,
                sight,
            } => {
                let mut viewer = Viewer::new(at);
                viewer.detail_radius = detail_radius.unwrap_or(viewer.detail_radius);
                viewer.distance = distance.unwrap_or(viewer.distance);
                viewer.vertical_distance = vertical_distance.unwrap_or(viewer.vertical_distance);
                viewer.collision_only = collision_only.unwrap_or(false);
                viewer.sight = sight.unwrap_or(false);
                self.handle.set_viewer(id, viewer).map(|_| Value::Null)?
            }
            Request::DropViewer { id } => self.handle.drop_viewer(id).map(|_| Value::Null)?,
            Request::Frames { count } => {
                ensure!(count <= MAX_FRAMES, "`count` must be at most {MAX_FRAMES}, not {count}");
                (0..count).try_for_each(|_| self.frame(None).map(drop))?;
                let mut reply = self.take_tally();
                reply["backlog"] = json!(self.world.report().backlog);
                reply["queued_records"] = json!(self.world.report().queued_records);
                reply
            }
            Request::Settle {} => self.settle()?,
            Request::Ready { min, max } => json!({"ready": view.ready(min, max)?}),
            Request::Covered { min, max } => json!({"covered": view.covered(min, max)?}),
            Request::Path(ref search) => self.path(search)?,
            Request::Paths(ref search) => self.paths(search)?,
            Request::Group { ref edits, tag, predict, wait } => {
                self.group(edits, tag, predict, wait)?
            }
            Request::Protect(ref stroke) => {
                let (id, brush) = stroke.to_zone(&self.spec())?;
                self.conclude(self.handle.protect(id, brush)?, stroke.wait, Self::sequence)?
            }
            Request::Unprotect { id, wait } => {
                self.conclude(self.handle.unprotect(id)?, wait, Self::sequence)?
            }
            Request::Undo { wait } => self.conclude(self.handle.undo()?, wait, Self::sequence)?,
            Request::Harvest { ref id, unseen, wait } => self.harvest(id, unseen, wait)?,
            Request::Records { since, wait } => self.records(since, wait)?,
            Request::Apply { ref records, ref retire } => {
                self.apply(records, retire.as_deref().unwrap_or(&[]))?
            }
            Request::Retire { ref predictions, wait } => {
                self.conclude(self.handle.retire(predictions)?, wait, Self::sequence)?
            }
            Request::State { ref to } => self.state(to.as_deref())?,
            Request::StartOver { ref state, ref from } => {
                self.start_over(state.as_deref(), from.as_deref())?
            }
            Request::Flush {} => self.flush()?,
            Request::Volume {} => {
                json!({"cubes": self.world.density_volume().map(cube_json).collect::<Value>()})
            }
            Request::Props { min, max, .. } => {
                check_box(min, max)?;
                let props = self.world.props().into_iter().filter(|prop| prop.is_within(min, max));
                queries::props_json(props)
            }
            Request::Reconfigure { ref world, ref seed, wait } => {
                self.reconfigure(world.as_deref(), seed.as_ref(), wait)?
            }
            Request::Hash {} => json!({
                "world": hex(view.snapshot().hash()), "resident": hex(self.world.resident_hash()), "sequence": view.sequence(),
            }),
            Request::Dump { ref to } => {
                let meshes = self.world.meshes();
                self.outputs.write(to, |file| {
                    let mut glb = GlbWriter::new(file.spool()?);
                    meshes.iter().try_for_each(|mesh| glb.add_mesh(mesh))?;
                    glb.finish(file)
                })?;
                json!({"tiles": meshes.len()})
            }
            Request::Audit { stride, phase } => {
                self.audit(stride.unwrap_or(1), phase.unwrap_or(0))?
            }
            _ => unreachable!("queries and edits have been answered"),
        }))
    }

    fn audit(&mut self, stride: usize, phase: usize) -> anyhow::Result<Value> {
        self.mirror.check_surface(&self.handle.view())?;
        self.mirror.check_volume(&self.world, stride.max(1).saturating_mul(VOLUME_STRIDE))?;
        if let Some(peer) = &mut self.peer {
            peer.check_content(&self.world, stride, phase)?;
            peer.stray_and_start_over(&self.handle.view(), [0.0; 3])?;
        }
        Ok(json!({"rebuilt": self.mirror.check_content(&self.world, stride, phase)?}))
    }

    fn settle(&mut self) -> anyhow::Result<Value> {
        self.handle.drop_hysteresis()?;
        let mut frames = 0;
        while !self.world.is_idle() {
            self.frame(None)?;
            frames += 1;
        }
        let (mut reply, meshes) = (self.take_tally(), self.world.meshes());
        reply["frames"] = json!(frames);
        reply["tiles"] = json!(meshes.len());
        reply["triangles"] = json!(meshes.iter().map(|mesh| mesh.triangle_count()).sum::<usize>());
        reply["props"] = json!(self.world.props().len());
        Ok(reply)
    }
}

fn cube_json(cube: &DensityCube) -> Value {
    json!({
    "cell_size": cube.cell_size, "resolution": cube.resolution, "first_cell": cube.first_cell,
    "hash": hex(xxh3_64(&cube.bytes)),
    })
}

pub fn features_json(features: &[Feature<'_>]) -> Value {
    let one = |Feature { def, slot, at, .. }: &Feature<'_>| {
        let is_lake = def.action == FeatureAction::Flood;
        json!({
            "name": def.name, "at": at, "action": def.action.name(), "slot": slot,
            "water": is_lake.then_some(at[2]), "material": def.material.as_ref().filter(|_| is_lake),
        })
    };
    features.iter().map(one).collect()
}
