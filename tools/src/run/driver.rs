//! A world with a host that counts and mirrors its events, and traces its frames.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use speleo::audit::{Mirror, Peer};
use speleo::spec::Spec;
use speleo::{Applied, Budget, CaptureWriter, Config, Events, Handle, Source, Ticket, World};
use speleo_formats::OutputFile;

use super::changes::records_json;
use super::paths::paths_json;
use crate::console::{hex, warn};
use crate::flags::SimplifyFlag;
use crate::interrupt;
use crate::outputs::{Outputs, cannot_write};

#[derive(Default, clap::Args)]
pub struct FrameFlags {
    /// Write every job and barrier to this Chrome trace JSON file.
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    simplify: SimplifyFlag,
    /// The most mesh changes in a frame [default: 256].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_mesh_changes: Option<u32>,
    /// The most mebibytes of resident meshes [default: 1024].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_mesh_mib: Option<u32>,
    /// The most mebibytes of stored edits that stay loaded [default: 64].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_edit_mib: Option<u32>,
    /// The most resident props [default: 1000000].
    #[arg(long, value_name = "N")]
    max_props: Option<u32>,
    /// The most kibibytes of new meshes in a frame [default: no limit].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_upload_kib: Option<u32>,
}

impl FrameFlags {
    /// The flags that a replay needs.
    pub fn caps(&self) -> String {
        let caps = [
            ("max-mesh-changes", self.max_mesh_changes),
            ("max-mesh-mib", self.max_mesh_mib),
            ("max-edit-mib", self.max_edit_mib),
            ("max-props", self.max_props),
            ("max-upload-kib", self.max_upload_kib),
        ];
        let caps = caps.iter().filter_map(|(flag, value)| Some(format!(" --{flag} {}", (*value)?)));
        let cells = self.simplify.cells;
        caps.chain((cells > 0.0).then(|| format!(" --simplify {cells}"))).collect()
    }
}

pub struct Driver {
    pub world: World,
    pub(super) handle: Handle,
    /// The commands that were only queued and have not ended, and the latest reconfigure.
    pub(super) unawaited: BTreeSet<Ticket>,
    pub(super) queued_spec: Option<(Ticket, Spec)>,
    pub(super) peer: Option<Peer>,
    pub(super) mirror: Mirror,
    pub(super) outputs: Outputs,
    /// For the world files that `reconfigure` names.
    pub(super) mesh_access: speleo::MeshAccess,
    budget: Budget,
    tally: Tally,
    trace: Option<(PathBuf, CaptureWriter<OutputFile>)>,
}

/// The events that no reply has reported yet.
#[derive(Default)]
struct Tally {
    tiles_added: usize,
    tiles_removed: usize,
    props_added: usize,
    props_removed: usize,
    hash: u64,
    /// Why commands that were only queued were refused.
    refused: Vec<String>,
    /// The answers to searches, and to requests for records, that were only queued.
    searches: Vec<Value>,
    catch_ups: Vec<Value>,
}

impl Driver {
    pub fn new(
        source: Source,
        mut config: Config,
        flags: &FrameFlags,
        outputs: Outputs,
        budget: Budget,
    ) -> anyhow::Result<Self> {
        config.max_mesh_changes =
            flags.max_mesh_changes.map_or(config.max_mesh_changes, |count| count as usize);
        let bytes = |mib: u32| (mib as usize).saturating_mul(1 << 20);
        config.max_mesh_bytes = flags.max_mesh_mib.map_or(config.max_mesh_bytes, bytes);
        config.max_edit_bytes = flags.max_edit_mib.map_or(config.max_edit_bytes, bytes);
        config.simplify = flags.simplify.cells;
        config.max_props = flags.max_props.map_or(config.max_props, |count| count as usize);
        config.max_upload_bytes =
            flags.max_upload_kib.map(|kib| (kib as usize).saturating_mul(1 << 10));
        let world = World::new(source, config).context("cannot start the world")?;
        let trace = flags.trace.as_ref().map(|path| {
            let writer = CaptureWriter::new(outputs.create(path)?, world.threads());
            writer.map(|writer| (path.clone(), writer)).with_context(cannot_write(path))
        });
        let (trace, handle) = (trace.transpose()?, world.handle());
        Ok(Self {
            world,
            handle,
            unawaited: BTreeSet::new(),
            mesh_access: Default::default(),
            queued_spec: None,
            peer: None,
            mirror: Mirror::default(),
            outputs,
            budget,
            tally: Tally::default(),
            trace,
        })
    }

    /// From now on a peer follows every frame, and must agree.
    pub fn add_peer(&mut self) -> anyhow::Result<()> {
        self.peer = Some(Peer::new(&self.handle.view())?);
        Ok(())
    }

    /// Closes the world and completes the trace. Returns the refusals that no reply has reported.
    pub fn finish(mut self) -> anyhow::Result<Vec<String>> {
        let (trace, outputs) = (self.trace.take(), std::mem::take(&mut self.outputs));
        let refused = self.close()?;
        if let Some((path, writer)) = trace {
            // A `reconfigure` may have made it an input since.
            outputs.check(&path)?;
            writer.finish().and_then(OutputFile::finish).with_context(cannot_write(&path))?;
        }
        Ok(refused)
    }

    /// The same for a run that has failed. It drops the trace.
    pub fn close(self) -> anyhow::Result<Vec<String>> {
        let mut refused = self.tally.refused;
        self.world.close_reporting(|outcome| {
            refused.extend(outcome.result.as_ref().err().map(ToString::to_string));
        })?;
        Ok(refused)
    }

    /// Runs one frame, and returns what became of `awaited` if it ended.
    pub(super) fn frame(&mut self, awaited: Option<Ticket>) -> anyhow::Result<Option<Applied>> {
        ensure!(!interrupt::has_come(), "the run was interrupted");
        let events = self.world.step(self.budget)?;
        self.tally.add(events);
        self.mirror.apply(events)?;
        let outcome = events.outcomes.iter().find(|outcome| Some(outcome.ticket) == awaited);
        let result = outcome.map(|outcome| outcome.result.clone());
        let unawaited =
            events.outcomes.iter().filter(|outcome| self.unawaited.remove(&outcome.ticket));
        self.tally.refused.extend(
            unawaited.filter_map(|outcome| Some(outcome.result.as_ref().err()?.to_string())),
        );
        events.save_error.iter().for_each(|error| warn(&error.to_string()));
        self.mirror.upload(&self.world);
        self.peer.iter_mut().try_for_each(|peer| peer.follow(&self.handle.view()))?;

        if let Some((path, writer)) = &mut self.trace {
            writer.add(self.world.report()).with_context(cannot_write(path))?;
        }
        Ok(result.transpose()?)
    }

    /// Runs frames until a command is published or refused.
    pub(super) fn wait_for(&mut self, ticket: Ticket) -> anyhow::Result<Applied> {
        loop {
            if let Some(applied) = self.frame(Some(ticket))? {
                return Ok(applied);
            }
        }
    }

    pub(super) fn take_tally(&mut self) -> Value {
        let Tally {
            tiles_added,
            tiles_removed,
            props_added,
            props_removed,
            hash,
            refused,
            searches,
            catch_ups,
        } = std::mem::take(&mut self.tally);
        json!({
            "tiles_added": tiles_added, "tiles_removed": tiles_removed,
            "props_added": props_added, "props_removed": props_removed, "events": hex(hash),
            "refused": refused, "searches": searches, "catch_ups": catch_ups,
        })
    }
}

impl Tally {
    fn add(&mut self, events: &Events) {
        self.tiles_added += events.meshes.iter().filter(|event| event.mesh().is_some()).count();
        self.tiles_removed += events
            .meshes
            .iter()
            .filter(|event| !matches!(event, speleo::MeshEvent::Add(_)))
            .count();
        self.props_added += events.props_added.len();
        self.props_removed += events.props_removed.len();
        for outcome in &events.outcomes {
            let (list, mut answer) = match &outcome.result {
                Ok(Applied::Paths(paths)) => {
                    (&mut self.searches, json!({"paths": paths_json(paths)}))
                }
                Ok(Applied::CatchUp { sequence, records, .. }) => {
                    (&mut self.catch_ups, records_json(records, *sequence))
                }
                _ => continue,
            };
            answer["ticket"] = outcome.ticket.number().into();
            list.push(answer);
        }
        self.hash = events.hash_into(self.hash);
    }
}
