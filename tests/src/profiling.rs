//! Zones, and the sinks that they feed.

use std::sync::{Arc, Mutex};

use speleo::{Budget, Profiler, Stage, Subject};
use speleo_formats::{TraceZone, read_trace};

use crate::host::{Host, small, threads};
use crate::worlds::{IN_CAVES, caves};

/// What began, and whether it has ended.
#[derive(Default)]
struct Heard(Mutex<Vec<(Stage, Option<Subject>, bool)>>);

impl Profiler for Heard {
    fn begin(&self, stage: Stage, subject: Option<Subject>) -> u64 {
        let mut zones = self.0.lock().unwrap();
        zones.push((stage, subject, false));
        zones.len() as u64 - 1
    }

    fn end(&self, token: u64) {
        self.0.lock().unwrap()[token as usize].2 = true;
    }
}

#[test]
fn the_host_s_profiler_hears_just_the_zones_of_the_report() {
    let (heard, mut config) = (Arc::new(Heard::default()), threads(3));
    config.profiler = Some(heard.clone());
    let (mut host, mut viewer) = (Host::with(&caves(), config), small(IN_CAVES));
    // More than one frame's work.
    viewer.detail_radius = 16.0;
    host.look(viewer);
    let mut waits = 0;
    while !host.world.is_idle() {
        host.frame();
        let (report, mut heard) =
            (host.world.report(), std::mem::take(&mut *heard.0.lock().unwrap()));
        let mut zones: Vec<_> =
            report.zones.iter().map(|zone| (zone.stage, zone.subject, true)).collect();
        heard.sort();
        zones.sort();
        assert_eq!(heard, zones);
        for zone in report.zones.iter().filter(|zone| zone.stage == Stage::Mesh) {
            let density = report.zones[zone.after.unwrap()];
            assert_eq!((density.stage, density.subject), (Stage::Density, zone.subject));
            assert!(density.start + density.duration <= zone.start);
            waits += 1;
        }
        assert!(report.number > 1 || report.backlog > 0);
    }
    let report = host.world.report();
    assert!(waits > 10 && report.backlog == 0 && report.mesh_bytes == host.world.mesh_bytes());
}

#[test]
fn a_saved_capture_reads_back_as_the_last_frames() {
    let (folder, mut config) = (tempfile::tempdir().unwrap(), threads(2));
    config.recorded_frames = 3;
    let mut host = Host::with(&caves(), config);
    host.look(small(IN_CAVES));
    for _ in 0..4 {
        host.frame();
    }
    let budget = std::time::Duration::from_millis(3);
    host.world.begin_frame(Budget::Time(budget)).unwrap();
    host.world.end_frame().unwrap();

    let (capture, path) = (host.world.capture(), folder.path().join("capture.json"));
    capture.save(&path).unwrap();
    let trace = read_trace(&path).unwrap();
    let frames: Vec<_> = trace.frames.iter().map(|frame| (frame.number, frame.budget)).collect();
    assert_eq!((trace.lanes, frames), (2, vec![(3, None), (4, None), (5, Some(budget))]));
    for (read, report) in trace.frames.iter().zip(capture.frames()) {
        assert_eq!((read.start, read.duration), (report.start, report.duration));
        let read = read.zones.iter().filter(|zone| zone.name != TraceZone::HOST);
        let read =
            read.map(|z| (&*z.name, z.subject.clone(), z.lane, z.start, z.duration, z.after));
        assert!(read.eq(report.zones.iter().map(|z| {
            let subject = z.subject.map(|subject| subject.to_string());
            (z.stage.name(), subject, z.lane, z.start, z.duration, z.after)
        })));
    }
    let text = std::fs::read_to_string(path).unwrap();
    // Perfetto would draw the host and the first worker as one thread.
    assert!(text.contains(r#""tid":1"#) && !text.contains(r#""pid":1,"#));
    let count = |part: &str| text.matches(part).count();
    assert_eq!((count(r#""ph":"i""#), count(r#""ph":"C""#)), (3, 3));
    assert_eq!((count(r#""name":"speleo","ph":"C""#), count(r#""backlog":"#)), (3, 3));
}
