//! A peer that joins a world which has been dug for long.

use std::time::Duration;

use speleo::{Applied, Budget, Edit, FormatError, MAX_QUEUED_CATCH_UPS, Refusal, Source, Ticket};
use speleo_formats::save::{Allowance, Message};

use crate::host::{Host, sphere, threads};
use crate::worlds::{SLAB, slab};

const FRAME: Budget = Budget::Time(Duration::from_millis(1));

fn hole(step: u32) -> Edit {
    Edit::carve(sphere([f64::from(step), 0.0, SLAB.0], 1.0))
}

/// It has none of its first 40 records, so a new peer gets its whole state.
fn reopened_host() -> Host {
    let mut first = Host::new(&slab());
    (0..40).for_each(|step| _ = first.edit(hole(step)));
    Host::open(Source::from_bytes(&first.handle.view().to_bytes()).unwrap(), threads(1))
}

fn outcome(host: &mut Host, ticket: Ticket, budget: Budget) -> Result<Applied, Refusal> {
    loop {
        assert!(!host.world.is_idle());
        if let Some(own) = host.step(budget).outcomes.into_iter().find(|own| own.ticket == ticket) {
            return own.result;
        }
    }
}

#[test]
fn a_peer_joins_from_requested_records_while_the_host_digs_on() {
    for budget in [FRAME, Budget::Lockstep] {
        let (mut host, mut peer) = (reopened_host(), Host::new(&slab()));
        let (ticket, expected) =
            (host.handle.request_records(0).unwrap(), host.handle.view().records(0));
        host.handle.edit(hole(3).with_strength(0.5)).unwrap();
        let Ok(Applied::CatchUp { sequence, records, .. }) = outcome(&mut host, ticket, budget)
        else {
            panic!("it is no answer");
        };
        assert_eq!((sequence, records.to_vec()), (40, expected.unwrap()));
        host.edit(hole(50));
        peer.handle.apply(&records).unwrap();
        let last = peer.handle.apply(&host.handle.view().records(sequence).unwrap()).unwrap();
        outcome(&mut peer, last, budget).unwrap();
        assert_eq!(peer.hashes(), host.hashes());
        (0..10).for_each(|_| [&mut host, &mut peer].into_iter().for_each(Host::undo));
        assert_eq!(peer.hashes(), host.hashes());
    }
}

#[test]
fn a_state_that_does_not_unpack_is_refused_by_its_outcome_and_changes_nothing() {
    let (host, mut peer) = (reopened_host(), Host::new(&slab()));
    let (state, before) = (host.handle.view().to_bytes(), peer.hashes());
    let mut record = host.handle.view().records(0).unwrap()[0].to_vec();
    let start = record.windows(8).position(|bytes| bytes == b"SPELEO-W").unwrap();
    // Within the compressed spec.
    record[start + 60..start + 70].fill(0xFF);
    for sealed in [start..start + state.len(), 0..record.len()] {
        let (content, checksum) = record[sealed].split_last_chunk_mut().unwrap();
        *checksum = crc32fast::hash(content).to_le_bytes();
    }
    assert!(Message::decode(record.clone().into(), &mut Allowance::for_delivery()).is_ok());
    let ticket = peer.handle.apply(&[record]).unwrap();
    let refusal = outcome(&mut peer, ticket, FRAME).unwrap_err();
    assert!(matches!(refusal, Refusal::Unreadable(FormatError::Damaged(_))), "{refusal}");
    assert_eq!(peer.hashes(), before);
}

#[test]
fn requests_for_records_are_limited_and_checked() {
    let mut host = Host::new(&slab());
    assert!(matches!(host.handle.request_records(1), Err(Refusal::Input(_))));
    (0..MAX_QUEUED_CATCH_UPS).for_each(|_| _ = host.handle.request_records(0).unwrap());
    assert_eq!(host.handle.request_records(0), Err(Refusal::TooManyCatchUps));
    assert_eq!(host.frame().outcomes.len(), MAX_QUEUED_CATCH_UPS);
    assert!(host.handle.request_records(0).is_ok());
}
