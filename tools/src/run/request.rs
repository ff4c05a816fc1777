//! The protocol's requests. One is an object whose `do` names it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value, json};
use speleo::Action;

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
    Paint(Stroke),
    Smooth(Stroke),
    Flatten(Stroke),
    Restore(Stroke),
    Group {
        edits: Vec<Member>,
        tag: Option<u64>,
        predict: Option<bool>,
        wait: Option<bool>,
    },
    Protect(Stroke),
    Unprotect {
        id: u64,
        wait: Option<bool>,
    },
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
        wait: Option<bool>,
    },
    Apply {
        records: Vec<Box<str>>,
        retire: Option<Vec<u64>>,
    },
    Retire {
        predictions: Vec<u64>,
        wait: Option<bool>,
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

/// Declares what follows from the list of edits. Each is a variant of [`Request`] and of [`Action`].
macro_rules! edits {
    ($($name:ident),*) => {
        /// One edit of a group. It is no [`Request`], so that a group can hold nothing else.
        #[derive(Clone, Debug, Deserialize, Serialize)]
        #[serde(tag = "do", rename_all = "snake_case")]
        pub enum Member {
            $($name(Stroke)),*
        }

        impl Member {
            pub fn parts(&self) -> (Action, &Stroke) {
                match self {
                    $(Self::$name(stroke) => (Action::$name, stroke)),*
                }
            }
        }

        impl From<Member> for Request {
            fn from(member: Member) -> Self {
                match member {
                    $(Member::$name(stroke) => Self::$name(stroke)),*
                }
            }
        }

        impl Request {
            /// `None` unless it is a single edit.
            pub fn as_edit(&self) -> Option<(Action, &Stroke)> {
                match self {
                    $(Self::$name(stroke) => Some((Action::$name, stroke)),)*
                    _ => None,
                }
            }
        }
    };
}

edits!(Carve, Fill, Paint, Smooth, Flatten, Restore);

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
