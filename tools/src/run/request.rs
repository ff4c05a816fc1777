//! The protocol's requests. One is an object whose `do` names it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value, json};

use super::paths::{MoverFields, Search, Surface};
use super::{Capsule, Stroke};

pub type Point = [f64; 3];

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Request {
    Viewer {
        id: u64,
        at: Point,
        detail_radius: Option<f64>,
        distance: Option<f64>,
        vertical_distance: Option<f64>,
        collision_only: Option<bool>,
        sight: Option<bool>,
    },
    DropViewer {
        id: u64,
    },
    Frames {
        count: u64,
    },
    Settle {},
    Ready {
        min: Point,
        max: Point,
    },
    Covered {
        min: Point,
        max: Point,
    },
    Sample {
        points: Vec<Point>,
    },
    Raycast {
        from: Point,
        to: Point,
    },
    Survey {
        min: Point,
        max: Point,
    },
    Sweep {
        capsule: Capsule,
        motion: Point,
    },
    Closest {
        at: Point,
        within: Option<f64>,
    },
    PushOut {
        at: Point,
        radius: f64,
        height: Option<f64>,
        within: Option<f64>,
    },
    Grid {
        min: Point,
        max: Point,
        spacing: f64,
    },
    Find {
        at: Point,
        material: String,
        within: f64,
    },
    Rooms {
        min: Point,
        max: Point,
    },
    Spots {
        min: Point,
        max: Point,
        count: usize,
        surface: Surface,
        mover: Option<MoverFields>,
        seed: Option<u64>,
    },
    Path(Search<Point>),
    Paths(Search<Vec<Point>>),
    Holds {
        points: Vec<Point>,
        mover: Option<MoverFields>,
    },
    Place {
        at: Point,
    },
    Features {},
    Lakes {
        min: Point,
        max: Point,
    },
    Route {},
    Check {},
    Carve(Stroke),
    Fill(Stroke),
    Undo {
        wait: Option<bool>,
    },
    Harvest {
        id: String,
        unseen: Option<bool>,
        wait: Option<bool>,
    },
    Records {
        since: u64,
    },
    Apply {
        records: Vec<Box<str>>,
    },
    State {
        to: Option<PathBuf>,
    },
    StartOver {
        state: Option<String>,
        from: Option<PathBuf>,
    },
    Flush {},
    Volume {},
    Props {
        min: Point,
        max: Point,
        anywhere: Option<bool>,
    },
    Reconfigure {
        world: Option<PathBuf>,
        seed: Option<Number>,
        wait: Option<bool>,
    },
    Hash {},
    Dump {
        to: PathBuf,
    },
    Audit {
        stride: Option<usize>,
        phase: Option<usize>,
    },
}

impl Request {
    pub fn to_line(&self) -> String {
        let Value::Object(named) = json!(self) else { unreachable!("every variant has fields") };
        let mut line = Map::new();
        for (name, fields) in named {
            line.insert("do".to_owned(), name.into());
            line.extend(
                fields
                    .as_object()
                    .cloned()
                    .into_iter()
                    .flatten()
                    .filter(|(_, value)| !value.is_null()),
            );
        }
        Value::Object(line).to_string()
    }
}
