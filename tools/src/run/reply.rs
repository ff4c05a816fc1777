//! Carries out each request and words its reply.

use std::path::Path;

use anyhow::ensure;
use serde_json::{Number, Value, json};
use speleo::{Applied, Brush, Edit, Place, Refusal, Viewer};
use speleo_engine::check_box;
use speleo_formats::{Scene, write_glb};

use super::{Driver, Request, Stroke};
use crate::console::{hex, write_file};
use crate::flags::parse_seed;

/// The most frames that one request runs.
const MAX_FRAMES: u64 = 10_000_000;

impl Driver {
    /// The reply's fields, besides `ok`.
    pub fn answer(&mut self, request: &Request) -> anyhow::Result<Value> {
        let view = self.handle.view();
        Ok(match *request {
            Request::Viewer {
                id,
                at,
                detail_radius,
                distance,
                vertical_distance,
                collision_only,
            } => {
                let mut viewer = Viewer::new(at);
                viewer.detail_radius = detail_radius.unwrap_or(viewer.detail_radius);
                viewer.distance = distance.unwrap_or(viewer.distance);
                viewer.vertical_distance = vertical_distance.unwrap_or(viewer.vertical_distance);
                viewer.collision_only = collision_only.unwrap_or(false);
                self.handle.set_viewer(id, viewer).map(|_| Value::Null)?
            }
            Request::DropViewer { id } => self.handle.drop_viewer(id).map(|_| Value::Null)?,
            Request::Frames { count } => {
                ensure!(count <= MAX_FRAMES, "`count` must be at most {MAX_FRAMES}, not {count}");
                (0..count).try_for_each(|_| self.frame(None).map(drop))?;
                self.take_tally()
            }
            Request::Settle {} => self.settle()?,
            Request::Ready { min, max } => json!({"ready": view.ready(min, max)?}),
            Request::Covered { min, max } => json!({"covered": view.covered(min, max)?}),
            Request::Sample { ref points } => {
                let samples = view.snapshot().sample(points)?;
                json!({
                    "density": samples.iter().map(|sample| sample.density).collect::<Value>(),
                    "material": samples.iter().map(|sample| &*sample.material).collect::<Value>(),
                })
            }
            Request::Raycast { from, to } => {
                json!({"hit": view.snapshot().raycast(from, to)?.map(|hit| {
                    json!({"at": hit.at, "normal": hit.normal, "distance": hit.distance, "material": *hit.material})
                })})
            }
            Request::Place { at } => {
                json!({"place": view.snapshot().place(at)?.as_ref().map(place_json)})
            }
            Request::Route {} => {
                let route = view.snapshot().route();
                json!({"points": route.points, "complete": route.is_complete, "last_stratum": route.last_slot})
            }
            Request::Check {} => {
                crate::check::walk_route(view.snapshot(), crate::check::DEFAULT_BUDGET)?.json
            }
            Request::Carve(ref stroke) => self.edit(Edit::carve, stroke)?,
            Request::Fill(ref stroke) => self.edit(Edit::fill, stroke)?,
            Request::Props { min, max } => {
                check_box(min, max)?;
                let props =
                    self.world.props().into_iter().filter(|prop| prop.is_within(min, max)).map(
                        |prop| {
                            json!({
                                "id": prop.id.to_string(), "kind": *prop.kind, "at": prop.position,
                                "rotation": prop.rotation, "scale": prop.scale,
                            })
                        },
                    );
                json!({"props": props.collect::<Value>()})
            }
            Request::Reconfigure { ref world, ref seed, wait } => {
                self.reconfigure(world.as_deref(), seed.as_ref(), wait)?
            }
            Request::Hash {} => json!({
                "world": hex(view.snapshot().hash()), "resident": hex(self.world.resident_hash()), "sequence": view.sequence(),
            }),
            Request::Dump { ref to } => {
                let meshes = self.world.meshes();
                let scene = Scene {
                    meshes: &meshes.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
                    ..Scene::default()
                };
                write_file(to, |file| write_glb(file, scene))?;
                json!({"tiles": meshes.len()})
            }
            Request::Audit { stride, phase } => {
                self.mirror.check_surface(&view)?;
                json!({"rebuilt": self.mirror.check_content(&self.world, stride.unwrap_or(1), phase.unwrap_or(0))?})
            }
        })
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

    fn edit(&mut self, action: fn(Brush) -> Edit, stroke: &Stroke) -> anyhow::Result<Value> {
        let ticket = self.handle.edit(action(Brush::Sphere {
            center: stroke.sphere.center,
            radius: stroke.sphere.radius,
        }))?;
        if stroke.wait == Some(false) {
            return Ok(Value::Null);
        }
        let Applied::Edit { sequence, volume, .. } = self.wait_for(ticket)? else {
            unreachable!("it is an edit's ticket")
        };
        Ok(
            json!({"sequence": sequence, "volume": volume.iter().map(|(rock, volume)| (&**rock, *volume)).collect::<Value>()}),
        )
    }

    fn reconfigure(
        &mut self,
        world: Option<&Path>,
        seed: Option<&Number>,
        wait: Option<bool>,
    ) -> anyhow::Result<Value> {
        ensure!(world.is_some() || seed.is_some(), "`reconfigure` needs `world`, `seed` or both");
        let mut spec = world.map_or(Ok(self.spec.clone()), speleo::load_world)?;
        if let Some(seed) = seed {
            spec = spec.with_seed(parse_seed(&seed.to_string()).map_err(anyhow::Error::msg)?);
        }
        // Refused before any frame runs, so that the line changes nothing at all.
        ensure!(self.handle.view().snapshot().accepts(&spec), Refusal::VoxelSizeChange);
        let ticket = self.handle.reconfigure(spec.clone())?;
        let mut reply = Value::Null;
        if wait != Some(false) {
            self.wait_for(ticket)?;
            let view = self.handle.view();
            reply = json!({"hash": hex(view.snapshot().hash()), "sequence": view.sequence()});
        }
        self.spec = spec;
        Ok(reply)
    }
}

fn place_json(Place { stratum, biome, water, atmosphere: air, .. }: &Place<'_>) -> Value {
    let [material, ceiling_material] = stratum.materials();
    let layer = |name: &Option<String>, z: f64| {
        name.as_ref().map(|name| json!({"name": name, "height": z}))
    };
    json!({
        "slot": stratum.slot, "stratum": stratum.def.name, "material": material, "ceiling_material": ceiling_material,
        "biome": biome.map(|biome| json!({
            "name": biome.name, "neighbor": biome.neighbor, "weight": biome.weight,
            "relief": biome.relief, "moisture": biome.moisture,
        })),
        "water": water.map(|water| json!({
            "height": water.height, "submerged": water.submerged, "color": water.color, "material": water.material,
        })),
        "atmosphere": {
            "fog_color": air.fog_color, "fog_density": air.fog_density, "volumetric": air.volumetric,
            "ambient_color": air.ambient_color, "ambient_intensity": air.ambient_intensity,
            "ceiling_layer": layer(&air.ceiling_layer, stratum.top + air.ceiling_offset.metres()),
            "floor_layer": layer(&air.floor_layer, stratum.bottom + air.floor_offset.metres()),
        },
    })
}
