//! A record's layout. Variants may be added at the end of an enum, and nothing else may change.

use serde::{Deserialize, Serialize};
use speleo_engine::spec::Length;
use speleo_engine::{Action, Brush, Edit, Ledger, Plane, STRENGTH_STEPS, Stamp};

use super::envelope::{FormatError, decode, seal, unseal};
use super::{Claim, Fingerprint};

#[derive(Serialize, Deserialize)]
pub(super) struct Wire<'a> {
    /// The low half of the world's origin.
    pub origin: [u8; 4],
    pub sequence: u64,
    /// The low half of the world's hash: before a record, or in a state.
    pub hash: [u8; 4],
    #[serde(borrow)]
    pub payload: Payload<'a>,
    /// Version 1 ends before it.
    pub anchor: Anchor,
    /// Its seal tells that.
    #[serde(skip)]
    pub is_version_1: bool,
}

/// The fingerprint of one of the sender's earlier records, for a peer to compare with its own.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Anchor {
    None,
    Previous(Fingerprint),
    At(Claim),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Payload<'a> {
    Carve(Shape, Vec<Modifier>),
    Fill(Shape, Vec<Modifier>),
    Undo,
    Harvest([u8; 8]),
    Reconfigure(&'a [u8]),
    State(#[serde(serialize_with = "super::envelope::as_bytes")] &'a [u8]),
    /// A slice of a record that is too long, and the whole one's checksum.
    Part {
        whole: [u8; 4],
        index: u32,
        count: u32,
        #[serde(serialize_with = "super::envelope::as_bytes")]
        bytes: &'a [u8],
    },
    /// An edit that is no carve or fill.
    Tool(Stroke),
    Group(Vec<Stroke>),
    Protect(u64, Shape),
    Unprotect(u64),
}

/// An edit of any kind.
#[derive(Serialize, Deserialize)]
pub(super) struct Stroke(pub Tool, pub Shape, pub Vec<Modifier>);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Tool {
    Carve,
    Fill,
    Paint,
    Smooth,
    Flatten,
    Restore,
}

/// In micrometres.
#[derive(Serialize, Deserialize)]
pub(super) enum Shape {
    Sphere([i64; 3], i64),
    Box([i64; 3], [i64; 3], [f32; 4]),
    Capsule([i64; 3], [i64; 3], i64),
    Cylinder([i64; 3], [i64; 3], i64),
    /// The hash of the shape's name, its origin, its rotation, its scale and the corners of its box.
    Stamp(u64, [i64; 3], [f32; 4], i64, [[i64; 3]; 2]),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Modifier {
    Strength(u32),
    Power(f64),
    Material(String),
    Loosen(i64),
    /// The amplitude and the wavelength.
    Roughness(i64, i64),
    /// A point and the normal.
    Plane([i64; 3], [f64; 3]),
    Tag(u64),
}

pub(super) fn low_half(hash: u64) -> [u8; 4] {
    (hash as u32).to_le_bytes()
}

impl<'a> Wire<'a> {
    pub fn new(ledger: &Ledger, sequence: u64, payload: Payload<'a>, anchor: Anchor) -> Self {
        Self {
            origin: low_half(ledger.origin()),
            sequence,
            hash: low_half(ledger.snapshot().hash()),
            payload,
            anchor,
            is_version_1: false,
        }
    }

    pub fn read(bytes: &'a [u8]) -> Result<Self, FormatError> {
        match unseal(b"", bytes)? {
            (1, content) => {
                let (origin, sequence, hash, payload) = decode(content)?;
                Ok(Self {
                    origin,
                    sequence,
                    hash,
                    payload,
                    anchor: Anchor::None,
                    is_version_1: true,
                })
            }
            (_, content) => decode(content),
        }
    }

    pub fn claim(&self) -> Option<Claim> {
        match self.anchor {
            Anchor::None => None,
            Anchor::Previous(fingerprint) => {
                Some(Claim { sequence: self.sequence.checked_sub(1)?, fingerprint })
            }
            Anchor::At(claim) => Some(claim),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        seal(b"", self)
    }
}

/// To micrometres.
fn round(metres: f64) -> i64 {
    Length::from_metres(metres).micrometres()
}

fn metres(micrometres: i64) -> f64 {
    micrometres as f64 / 1e6
}

impl Shape {
    pub fn of(brush: Brush) -> Self {
        match brush {
            Brush::Sphere { center, radius } => Self::Sphere(center.map(round), round(radius)),
            Brush::Box { center, half_extents, rotation } => {
                Self::Box(center.map(round), half_extents.map(round), rotation)
            }
            Brush::Capsule { from, to, radius } => {
                Self::Capsule(from.map(round), to.map(round), round(radius))
            }
            Brush::Cylinder { from, to, radius } => {
                Self::Cylinder(from.map(round), to.map(round), round(radius))
            }
            Brush::Stamp(Stamp { shape, at, rotation, scale, corners }) => Self::Stamp(
                shape,
                at.map(round),
                rotation,
                round(scale),
                corners.map(|at| at.map(round)),
            ),
            _ => unreachable!("every brush has a shape"),
        }
    }

    pub fn brush(self) -> Brush {
        match self {
            Self::Sphere(center, radius) => {
                Brush::Sphere { center: center.map(metres), radius: metres(radius) }
            }
            Self::Box(center, half, rotation) => {
                Brush::Box { center: center.map(metres), half_extents: half.map(metres), rotation }
            }
            Self::Capsule(from, to, radius) => Brush::Capsule {
                from: from.map(metres),
                to: to.map(metres),
                radius: metres(radius),
            },
            Self::Stamp(shape, at, rotation, scale, corners) => Brush::Stamp(Stamp {
                shape,
                at: at.map(metres),
                rotation,
                scale: metres(scale),
                corners: corners.map(|at| at.map(metres)),
            }),
            Self::Cylinder(from, to, radius) => Brush::Cylinder {
                from: from.map(metres),
                to: to.map(metres),
                radius: metres(radius),
            },
        }
    }
}

impl Payload<'_> {
    pub fn of_edit(edit: &Edit) -> Self {
        match Stroke::of(edit) {
            Stroke(Tool::Carve, shape, modifiers) => Self::Carve(shape, modifiers),
            Stroke(Tool::Fill, shape, modifiers) => Self::Fill(shape, modifiers),
            stroke => Self::Tool(stroke),
        }
    }
}

impl Stroke {
    pub fn of(edit: &Edit) -> Self {
        let tool = match edit.action {
            Action::Carve => Tool::Carve,
            Action::Fill => Tool::Fill,
            Action::Paint => Tool::Paint,
            Action::Smooth => Tool::Smooth,
            Action::Flatten => Tool::Flatten,
            Action::Restore => Tool::Restore,
            _ => unreachable!("every action has a tool"),
        };
        let strength = (edit.strength * f64::from(STRENGTH_STEPS)).ceil() as u32;
        let modifiers = [
            (strength < STRENGTH_STEPS).then_some(Modifier::Strength(strength)),
            edit.power.map(Modifier::Power),
            edit.material.as_deref().map(|name| Modifier::Material(name.to_owned())),
            edit.loosen.map(|width| Modifier::Loosen(round(width))),
            edit.roughness
                .map(|own| Modifier::Roughness(round(own.amplitude), round(own.wavelength))),
            edit.plane.map(|plane| Modifier::Plane(plane.at.map(round), plane.normal)),
            edit.tag.map(Modifier::Tag),
        ];
        Self(tool, Shape::of(edit.brush), modifiers.into_iter().flatten().collect())
    }

    pub fn edit(self) -> Edit {
        let Self(tool, shape, modifiers) = self;
        let mut edit = Edit::carve(shape.brush());
        edit.action = match tool {
            Tool::Carve => Action::Carve,
            Tool::Fill => Action::Fill,
            Tool::Paint => Action::Paint,
            Tool::Smooth => Action::Smooth,
            Tool::Flatten => Action::Flatten,
            Tool::Restore => Action::Restore,
        };
        modifiers.into_iter().fold(edit, |mut edit, modifier| match modifier {
            Modifier::Strength(steps) => {
                edit.with_strength(f64::from(steps) / f64::from(STRENGTH_STEPS))
            }
            Modifier::Power(power) => edit.with_power(power),
            Modifier::Material(name) => edit.with_material(&name),
            Modifier::Loosen(width) => edit.loosening(metres(width)),
            Modifier::Roughness(amplitude, wavelength) => {
                edit.with_roughness(metres(amplitude), metres(wavelength))
            }
            Modifier::Plane(at, normal) => {
                edit.plane = Some(Plane { at: at.map(metres), normal });
                edit
            }
            Modifier::Tag(tag) => edit.with_tag(tag),
        })
    }
}
