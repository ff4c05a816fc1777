//! Edits that show before their records come.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use speleo::{Budget, Edit, MAX_PREDICTIONS, RecordError, Source, Spent};
use speleo_engine::{Predictions, Predictor, Record, Touched};

use crate::digger::Digger;
use crate::host::{Host, Random, capsule, small, sphere, threads};
use crate::sculpting::{ON_FLOOR, random_tool};
use crate::worlds::{SLAB, slab, veined};

const UNDER_FLOOR: [f64; 3] = [0.0, 0.0, SLAB.0 - 0.5];

fn news(host: &Host, peer: &Host) -> Vec<Arc<[u8]>> {
    host.handle.view().records(peer.handle.view().sequence()).unwrap()
}

/// Runs the one frame that makes it and shows it.
fn predict(peer: &mut Host, edit: Edit) -> u64 {
    let number = peer.handle.predict(edit).unwrap().number();
    assert!(peer.frame().outcomes.last().unwrap().result.is_ok() && peer.world.is_current());
    number
}

fn drill(frame: u32) -> Edit {
    Edit::carve(sphere([0.0, 0.0, SLAB.0 - f64::from(frame) / 30.0], 1.2)).with_strength(0.2)
}

#[test]
fn a_prediction_shows_as_its_edit_would_but_is_no_record() {
    let folder = tempfile::tempdir().unwrap();
    let mut peer = Host::open(Source::open_or_create(&folder, slab()).unwrap(), threads(2));
    peer.look(small(ON_FLOOR));
    peer.settle();
    let (mut host, fresh, props) =
        (Host::settled(&slab(), small(ON_FLOOR)), peer.hashes(), peer.world.props());
    let (dig, bytes) = (Edit::carve(sphere(ON_FLOOR, 4.0)), peer.handle.view().to_bytes());
    let (real, ticket) = (host.apply(dig.clone()), peer.handle.predict(dig).unwrap());
    assert_eq!(peer.effect(ticket).removed, real.removed);
    host.drain();
    peer.drain();
    assert_eq!(peer.hashes(), (fresh.0, host.hashes().1));
    assert!(peer.world.props().len() < props.len() && peer.density(UNDER_FLOOR) > 0.0);
    peer.audit();

    let view = peer.handle.view();
    assert_eq!((view.sequence(), view.spent(), view.undoable()), (0, Spent::default(), 0));
    assert_eq!((view.to_bytes(), view.predictions()), (bytes, vec![ticket.number()]));
    peer.handle.retire(&[ticket.number()]).unwrap();
    peer.drain();
    assert_eq!(peer.hashes(), fresh);
    predict(&mut peer, drill(0).with_strength(1.0));
    peer.world.close().unwrap();
    let saved = Source::read(&folder).unwrap();
    assert!(saved.snapshot().sample(&[UNDER_FLOOR]).unwrap()[0].density < 0.0);
}

#[test]
fn a_record_that_confirms_a_prediction_changes_no_mesh() {
    let (mut host, mut peer) = (Host::new(&slab()), Host::settled(&slab(), small(ON_FLOOR)));
    let numbers: Vec<_> = (0..30).map(|frame| predict(&mut peer, drill(frame))).collect();
    let shown = peer.hashes().1;
    for (frame, number) in (0..).zip(numbers) {
        host.apply(drill(frame));
        peer.handle.apply_and_retire(&news(&host, &peer), &[number]).unwrap();
        let events = peer.frame();
        assert!(events.outcomes[0].result.is_ok() && peer.world.is_current());
        assert!(events.meshes.is_empty() && events.props_added.is_empty(), "frame {frame}");
    }
    assert_eq!(peer.hashes(), (host.hashes().0, shown));
    peer.audit();
}

#[test]
fn the_hole_stays_open_when_the_host_digs_another_way_or_answers_out_of_order() {
    let (mut host, mut peer) = (Host::new(&slab()), Host::settled(&slab(), small(ON_FLOOR)));
    peer.strict = true;
    let hole = |x: f64, radius| Edit::carve(sphere([x, 0.0, SLAB.0], radius));
    let [first, second, refused] = [0.0, 3.0, 6.0].map(|x| predict(&mut peer, hole(x, 1.5)));
    for (edit, number) in [(hole(3.0, 1.5), second), (hole(0.2, 1.2), first)] {
        host.apply(edit);
        peer.handle.apply_and_retire(&news(&host, &peer), &[number]).unwrap();
        while !peer.world.is_idle() {
            peer.frame();
            assert!([0.0, 3.0, 6.0].iter().all(|&x| peer.density([x, 0.0, SLAB.0 - 0.5]) > 0.0));
            peer.audit();
        }
    }
    peer.handle.retire(&[refused]).unwrap();
    host.look(small(ON_FLOOR));
    host.settle();
    peer.settle();
    assert_eq!(peer.hashes(), host.hashes());
}

#[test]
fn predictions_always_show_what_their_edits_would_make_of_the_latest_records() {
    let (mut host, mut peer) = (Host::new(&veined()), Host::settled(&veined(), small(ON_FLOOR)));
    let (mut random, mut flying, mut most) = (Random(11), Vec::<(u64, Edit)>::new(), 0);
    let anywhere = |random: &mut Random| {
        let x = [0.0, 0.0, 9.0][random.below(3)];
        random_tool(random, [x, 0.0, SLAB.0])
    };
    for step in 0..120 {
        match random.below(8) {
            _ if step == 60 => _ = host.handle.reconfigure(veined().with_seed(5)).unwrap(),
            _ if step % 25 == 24 => {
                _ = host.handle.protect(step, sphere(random.near(ON_FLOOR, 2.0), 0.3)).unwrap()
            }
            0..=3 => {
                let edit = anywhere(&mut random);
                flying.push((peer.handle.predict(edit.clone()).unwrap().number(), edit));
            }
            4 | 5 => _ = host.handle.edit(anywhere(&mut random)).unwrap(),
            _ => drop(host.handle.undo()),
        }
        let mut retired = Vec::new();
        if !flying.is_empty() && random.below(3) == 0 {
            let (number, edit) = flying.remove(random.below(flying.len().min(3)));
            retired.push(number);
            if random.below(4) > 0 {
                host.handle.edit(edit).unwrap();
            }
        }
        host.drain();
        peer.handle.apply_and_retire(&news(&host, &peer), &retired).unwrap();
        assert!(
            peer.drain()
                .iter()
                .flat_map(|events| &events.outcomes)
                .all(|outcome| outcome.result.is_ok())
        );

        let mut expected =
            Host::open(Source::from_bytes(&host.handle.view().to_bytes()).unwrap(), threads(1));
        for (_, mut edit) in flying.clone() {
            edit.loosen = None;
            expected.apply(edit);
        }
        let [shown, expected] = [&peer, &expected].map(|world| {
            let (min, max) = ([-5.0, -5.0, SLAB.0 - 5.0], [14.0, 5.0, SLAB.0 + 5.0]);
            let grid = world.handle.view().snapshot().grid(min, max, 0.25).unwrap();
            (grid.density, grid.rock)
        });
        assert!(shown == expected && peer.hashes().0 == host.hashes().0, "step {step}");
        if step % 4 == 0 {
            peer.audit();
        }
        most = most.max(flying.len());
    }
    assert!(most > 8, "{most}");
}

#[test]
fn thirty_predictions_in_flight_cost_the_work_of_one_edit_a_frame() {
    let (mut digger, mut predictions) = (Digger::new(&slab()), Predictions::default());
    let (mut flying, mut work, mut records_work) = (VecDeque::new(), 0, 0);
    for frame in 0..90 {
        let mut predictor = Predictor::new(digger.0.ledger(), &predictions);
        if flying.len() == 30 {
            let (oldest, before) = (flying.pop_front().unwrap(), digger.0.work_done());
            digger.0.apply(&Record::Edit(drill(oldest))).unwrap();
            records_work += digger.0.work_done() - before;
            predictor.retire(&[oldest.into()]);
        }
        let ledger = digger.0.ledger();
        predictor.begin(ledger, frame.into(), &[drill(frame)]).unwrap();
        flying.push_back(frame);
        while !predictor.advance(ledger) {}
        work += if frame >= 30 { predictor.work_done() } else { 0 };
        predictions = predictor.finish(ledger, Touched::default()).0;
    }
    assert!(work > 0 && work < records_work * 5 / 4, "{work} against {records_work}");
}

#[test]
fn predictions_keep_the_surface_sound_for_a_viewer_with_sight_and_no_time() {
    let mut viewer = small([0.0, 0.0, SLAB.0 + 1.6]);
    viewer.sight = true;
    let [mut host, mut peer] = [(); 2].map(|()| Host::new(&slab()));
    for world in [&mut host, &mut peer] {
        world.apply(Edit::carve(sphere([0.0, 0.0, SLAB.0 - 22.0], 3.0)));
        world.look(viewer);
        world.settle();
    }
    peer.strict = true;
    // A shaft breaks into that hidden cave, while the host's answers lag by three digs.
    let dig = |step: u32| Edit::carve(sphere([0.0, 0.0, SLAB.0 - 2.0 * f64::from(step)], 2.0));
    let (mut flying, mut sent) = (VecDeque::new(), 1);
    for step in 0..14 {
        flying.extend((step < 11).then(|| peer.handle.predict(dig(step)).unwrap().number()));
        if step >= 3 {
            host.apply(dig(step - 3));
            let records = host.handle.view().records(sent).unwrap();
            peer.handle.apply_and_retire(&records, &[flying.pop_front().unwrap()]).unwrap();
            sent += 1;
        }
        for _ in 0..20 {
            let outcomes = peer.step(Budget::Time(Duration::ZERO)).outcomes;
            assert!(outcomes.iter().all(|outcome| outcome.result.is_ok()));
        }
    }
    peer.drain();
    peer.audit();
    host.settle();
    peer.settle();
    assert_eq!(peer.hashes(), host.hashes());
}

#[test]
fn a_prediction_drops_no_pieces() {
    let (mut peer, ball) = (Host::new(&slab()), [0.0, 0.0, SLAB.0 + 4.0]);
    peer.apply(Edit::fill(capsule(ball, ON_FLOOR, 0.5)));
    let cut = Edit::carve(sphere([0.0, 0.0, SLAB.0 + 1.5], 1.0)).loosening(6.0);
    assert!(peer.effect(peer.handle.predict(cut.clone()).unwrap()).pieces.is_empty());
    assert!(
        peer.density(ball) < 0.0 && peer.apply(cut).pieces.len() == 1 && peer.density(ball) > 0.0
    );
}

#[test]
fn a_refused_apply_retires_nothing_and_a_refused_retirement_applies_nothing() {
    let (mut host, mut peer) = (Host::new(&slab()), Host::new(&slab()));
    (0..2).for_each(|frame| _ = host.apply(drill(frame)));
    let records = news(&host, &peer);
    let number = peer.handle.predict(drill(0)).unwrap().number();
    // Behind the prediction, they are refused only when their turns come.
    let late = [
        peer.handle.apply_and_retire(&records, &[number, 999]).unwrap(),
        peer.handle.retire(&[number, 999]).unwrap(),
    ];
    let outcomes: Vec<_> = peer.drain().into_iter().flat_map(|events| events.outcomes).collect();
    for (outcome, ticket) in outcomes[1..].iter().zip(late) {
        assert_eq!(
            (outcome.ticket, &outcome.result),
            (ticket, &Err(RecordError::NoSuchPrediction(999).into()))
        );
    }
    assert!(peer.handle.apply_and_retire(&records[1..], &[number]).is_err());
    assert!(peer.handle.predict(Edit::paint(drill(0).brush, "cheese")).is_err());
    peer.drain();
    assert_eq!(
        (peer.handle.view().sequence(), peer.handle.view().predictions()),
        (0, vec![number])
    );
}

#[test]
fn predictions_outlive_starting_over_and_have_a_limit() {
    let (mut host, mut peer) = (Host::new(&slab()), Host::new(&slab()));
    let pick = Edit::carve(sphere(UNDER_FLOOR, 0.3));
    (0..MAX_PREDICTIONS).for_each(|_| _ = peer.handle.predict(pick.clone()).unwrap());
    peer.drain();
    assert_eq!(peer.handle.predict(pick), Err(RecordError::TooManyPredictions.into()));
    host.apply(Edit::fill(sphere(ON_FLOOR, 2.0)));
    peer.handle.start_over(&host.handle.view().to_bytes()).unwrap();
    peer.drain();
    assert!(peer.hashes().0 == host.hashes().0 && peer.density(UNDER_FLOOR) > 0.0);
    peer.handle.retire(&peer.handle.view().predictions()).unwrap();
    peer.drain();
    assert_eq!(peer.density(UNDER_FLOOR), host.density(UNDER_FLOOR));
}
