//! Answers the requests that only read the world.

use serde_json::{Value, json};
use speleo::{Hit, Lake, Place, Prop, Rooms, Snapshot, SpotQuery};

use super::paths::mover;
use super::reply::features_json;
use super::stroke::volumes_json;
use super::{Capsule, Reply, Request};
use crate::console::hex;

/// How far `closest` and `push_out` look unless they are told, in metres.
const WITHIN: f64 = 16.0;

/// `None` if the request is of another kind.
pub fn answer(snapshot: &Snapshot, request: &Request) -> anyhow::Result<Option<Reply>> {
    Ok(Some(Reply::Fields(match *request {
        Request::Sample { ref points } => {
            return Ok(Some(Reply::Samples(snapshot.sample(points)?)));
        }
        Request::Grid { min, max, spacing } => {
            return Ok(Some(Reply::Grid(
                snapshot.grid(min, max, spacing)?,
                snapshot.plan().rocks().to_vec(),
            )));
        }
        Request::Raycast { from, to } => hit_json(snapshot.raycast(from, to)?),
        Request::Sweep { capsule: Capsule { from, to, radius }, motion } => {
            hit_json(snapshot.sweep_capsule([from, to], radius, motion)?)
        }
        Request::Closest { at, within } => {
            hit_json(snapshot.closest(at, within.unwrap_or(WITHIN))?)
        }
        Request::PushOut { at, radius, height, within } => {
            json!({"at": snapshot.push_out(at, radius, height.unwrap_or(2.0 * radius), within.unwrap_or(WITHIN))?})
        }
        Request::Survey { min, max } => {
            let survey = snapshot.survey(min, max)?;
            json!({"volume": volumes_json(&survey.volume), "air": survey.air})
        }
        Request::Find { at, ref material, within } => {
            json!({"at": snapshot.find(at, material, within)?})
        }
        Request::Rooms { min, max } => rooms_json(snapshot, &snapshot.rooms(min, max)?),
        Request::Spots { min, max, count, surface, mover: fields, seed } => {
            let mut query =
                SpotQuery::new(min, max, count, surface.into()).for_mover(mover(fields));
            query.seed = seed.unwrap_or(0);
            let spots = snapshot.spots(&query)?.into_iter();
            json!({"spots": spots.map(|spot| json!({"at": spot.at, "normal": spot.normal})).collect::<Value>()})
        }
        Request::Holds { ref points, mover: fields } => {
            let count = snapshot.path_holds(points, &mover(fields))?;
            json!({"holds": count == points.len(), "count": count})
        }
        Request::Props { min, max, anywhere: Some(true) } => props_json(snapshot.props(min, max)?),
        Request::Place { at } => {
            json!({"place": snapshot.place(at)?.as_ref().map(place_json), "protected": snapshot.protected(at)?})
        }
        Request::Features {} => json!({"features": features_json(&snapshot.features())}),
        Request::Lakes { min, max } => {
            json!({"lakes": snapshot.lakes(min, max)?.iter().map(lake_json).collect::<Value>()})
        }
        Request::Route {} => {
            let route = snapshot.route();
            json!({"points": route.points, "complete": route.is_complete, "last_slot": route.last_slot})
        }
        Request::Check {} => crate::check::report(snapshot, crate::check::DEFAULT_BUDGET)?.json,
        _ => return Ok(None),
    })))
}

fn lake_json(lake @ Lake { def, .. }: &Lake<'_>) -> Value {
    json!({
        "name": def.name, "slot": lake.slot, "height": lake.height, "material": def.material,
        "color": def.color, "rectangles": lake.rectangles,
    })
}

fn hit_json(hit: Option<Hit>) -> Value {
    json!({"hit": hit.map(|hit| json!({"at": hit.at, "normal": hit.normal, "distance": hit.distance, "material": *hit.material}))})
}

fn rooms_json(snapshot: &Snapshot, Rooms { rooms, links, .. }: &Rooms) -> Value {
    let rooms = rooms.iter().map(|room| {
        let stratum = &snapshot.plan().stratum(room.slot).def.name;
        json!({"id": hex(room.id), "at": room.at, "radius": room.radius, "stratum": stratum, "slot": room.slot})
    });
    json!({"rooms": rooms.collect::<Value>(), "links": links.iter().map(|ids| json!(ids.map(hex))).collect::<Value>()})
}

pub fn props_json(props: impl IntoIterator<Item = Prop>) -> Value {
    json!({"props": props.into_iter().map(prop_json).collect::<Value>()})
}

fn prop_json(prop: Prop) -> Value {
    let mut json = json!({
    "id": prop.id.to_string(), "kind": *prop.kind, "at": prop.position,
    "rotation": prop.rotation, "scale": prop.scale, "landmark": prop.is_landmark,
    });
    if let Some(orb) = prop.orb {
        json["orb"] = json!({
        "color": orb.color, "intensity": orb.intensity, "radius": orb.radius.metres(),
        "falloff": orb.falloff.metres(), "shadow_distance": orb.shadow_distance.metres(),
        });
    }
    json
}

fn place_json(
    Place { stratum, biome, water, atmosphere: air, protected, .. }: &Place<'_>,
) -> Value {
    let [material, ceiling_material] = stratum.materials();
    let layer = |name: &Option<String>, z: f64| {
        name.as_ref().map(|name| json!({"name": name, "height": z}))
    };
    json!({
        "slot": stratum.slot, "stratum": stratum.def.name, "material": material, "ceiling_material": ceiling_material,
        "protected": protected,
        "biome": biome.map(|biome| json!({
            "name": biome.name, "neighbor": biome.neighbor, "neighbor_weight": biome.neighbor_weight,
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
