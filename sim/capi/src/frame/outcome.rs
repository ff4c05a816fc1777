use sim::{Applied, Outcome, Piece, Volumes};

use crate::callbacks::Log;
use crate::commands::SpeleoTicket;
use crate::mesh::SpeleoVertex;
use crate::paths::SpeleoWay;
use crate::status::{Failure, SpeleoStatus};
use crate::values::{SpeleoBytes, SpeleoString, SpeleoVec3, SpeleoYield, first};

/// Rock that a carve cut loose. It is gone from the field, and is yours to copy and simulate.
#[repr(C)]
pub struct SpeleoPiece {
    /// In world metres. The vertices are relative to it.
    pub origin: SpeleoVec3,
    /// In world metres, for an even density.
    pub center_of_mass: SpeleoVec3,
    pub cubic_metres: f64,
    pub vertices: *const SpeleoVertex,
    pub vertex_count: usize,
    /// A closed surface: three for each triangle, counter-clockwise as seen from outside.
    pub indices: *const u32,
    pub index_count: usize,
    /// What the world lost with it, as a survey counts that. It is part of its effect's `removed`.
    pub removed: *const SpeleoYield,
    pub removed_count: usize,
    pub reserved: [u64; 2],
}

/// What one record did: an edit, a group, an undo, a zone, a harvest or a reconfigure.
#[repr(C)]
pub struct SpeleoEffect {
    /// Counts records from 1.
    pub sequence: u64,
    /// What an edit's brush did: a carve's `removed` without its pieces', or a fill's `added`.
    pub yields: *const SpeleoYield,
    pub yield_count: usize,
    pub pieces: *const SpeleoPiece,
    pub piece_count: usize,
    /// The rock that an edit took from the world, pieces included, and the rock that it gave. A survey
    /// around it changes by just their difference.
    pub removed: *const SpeleoYield,
    pub added: *const SpeleoYield,
    pub removed_count: u32,
    pub added_count: u32,
    /// Never NULL.
    pub details: *const SpeleoEffectDetails,
}

/// The rest of a SpeleoEffect.
#[repr(C)]
pub struct SpeleoEffectDetails {
    /// Of those of its edits that have one, in order.
    pub tags: *const u64,
    pub tag_count: usize,
    /// Whether a protected zone kept it from some of its brush.
    pub is_clipped: bool,
    pub reserved: [u64; 5],
}

/// What became of a command. Views now see its records; their meshes and props follow, all in one
/// frame. It lives as long as its SpeleoEvents.
#[repr(C)]
pub struct SpeleoOutcome {
    pub ticket: SpeleoTicket,
    /// Why it was refused, if it was.
    pub message: SpeleoString,
    /// The world's sequence number after its records; 0 for a refusal, a retirement or a command about
    /// viewers.
    pub sequence: u64,
    /// One for each of its records, but for a peer's repeats and whole states; or its prediction's.
    pub effects: *const SpeleoEffect,
    pub effect_count: usize,
    /// A refusal changed nothing.
    pub status: SpeleoStatus,
    /// A search's answer: one for each of its starts.
    pub way_count: u32,
    pub ways: *const SpeleoWay,
    /// The answer to `speleo_request_records`, which brings a peer to `sequence`.
    pub records: *const SpeleoBytes,
    pub record_count: usize,
}

/// Each inner vector and string keeps its address as the outer vectors grow.
#[derive(Default)]
pub(super) struct OutcomeArrays {
    outcomes: Vec<SpeleoOutcome>,
    effects: Vec<Vec<SpeleoEffect>>,
    pieces: Vec<Vec<SpeleoPiece>>,
    yields: Vec<Vec<SpeleoYield>>,
    ways: Vec<Vec<SpeleoWay>>,
    records: Vec<Vec<SpeleoBytes>>,
    details: Vec<Vec<SpeleoEffectDetails>>,
    messages: Vec<String>,
}

impl OutcomeArrays {
    pub fn fill(&mut self, outcomes: &[Outcome], log: &Log) -> &[SpeleoOutcome] {
        *self = Self::default();
        for outcome @ Outcome { ticket, result, .. } in outcomes {
            log.write_refusal(outcome);
            let Failure { status, message } = match result {
                Ok(_) => SpeleoStatus::Ok.because(""),
                Err(refusal) => refusal.clone().into(),
            };
            let effects: Vec<_> = result
                .iter()
                .flat_map(Applied::effects)
                .map(|effect| self.effect(effect))
                .collect();
            let ways = SpeleoWay::all(result.as_ref().map_or(&[], Applied::paths));
            let records: Vec<_> = match result {
                Ok(Applied::CatchUp { records, .. }) => {
                    records.iter().map(|own| SpeleoBytes::of(own)).collect()
                }
                _ => Vec::new(),
            };
            self.outcomes.push(SpeleoOutcome {
                ticket: ticket.number(),
                message: SpeleoString::of(&message),
                sequence: match result {
                    Ok(Applied::Records { sequence, .. } | Applied::CatchUp { sequence, .. }) => {
                        *sequence
                    }
                    _ => effects.last().map_or(0, |effect| effect.sequence),
                },
                effects: first(&effects),
                effect_count: effects.len(),
                status,
                way_count: ways.len() as u32,
                ways: first(&ways),
                records: first(&records),
                record_count: records.len(),
            });
            self.ways.push(ways);
            self.records.push(records);
            self.effects.push(effects);
            self.messages.push(message);
        }
        &self.outcomes
    }

    fn effect(&mut self, effect: &sim::Effect) -> SpeleoEffect {
        let pieces: Vec<_> = effect.pieces.iter().map(|piece| self.piece(piece)).collect();
        let details = vec![SpeleoEffectDetails {
            tags: first(&effect.tags),
            tag_count: effect.tags.len(),
            is_clipped: effect.clipped,
            reserved: [0; 5],
        }];
        let effect = SpeleoEffect {
            sequence: effect.sequence,
            yields: self.yields(&effect.volume),
            yield_count: effect.volume.len(),
            pieces: first(&pieces),
            piece_count: pieces.len(),
            removed: self.yields(&effect.removed),
            added: self.yields(&effect.added),
            removed_count: effect.removed.len() as u32,
            added_count: effect.added.len() as u32,
            details: first(&details),
        };
        self.details.push(details);
        self.pieces.push(pieces);
        effect
    }

    fn piece(&mut self, piece: &Piece) -> SpeleoPiece {
        SpeleoPiece {
            origin: piece.origin.into(),
            center_of_mass: piece.center_of_mass.into(),
            cubic_metres: piece.volume,
            vertices: first(&piece.vertices).cast(),
            vertex_count: piece.vertices.len(),
            indices: first(&piece.indices),
            index_count: piece.indices.len(),
            removed: self.yields(&piece.removed),
            removed_count: piece.removed.len(),
            reserved: [0; 2],
        }
    }

    fn yields(&mut self, volumes: &Volumes) -> *const SpeleoYield {
        let yields = SpeleoYield::all(volumes);
        let start = first(&yields);
        self.yields.push(yields);
        start
    }
}
