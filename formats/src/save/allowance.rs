//! Bounds the memory that compressed bytes may turn into.

use super::FormatError;

/// Any input may take this much. It is more than the fullest undo history.
const FLOOR: usize = 256 << 20;
/// Each byte of input may take this many more.
const RATIO: usize = 512;
/// The most that one delivery from a peer may take, however long it is.
const PEER_LIMIT: usize = 1 << 30;

/// The bytes of memory that decoding may still take.
#[derive(Debug)]
pub struct Allowance {
    earned: usize,
    limit: usize,
    spent: usize,
}

impl Allowance {
    /// For a save. It grows with the input, without end.
    pub fn for_storage() -> Self {
        Self { earned: FLOOR, limit: usize::MAX, spent: 0 }
    }

    /// For all that a peer delivers in one call.
    pub fn for_delivery() -> Self {
        Self { limit: PEER_LIMIT, ..Self::for_storage() }
    }

    pub(super) fn earn(&mut self, input: &[u8]) {
        self.earned = self.earned.saturating_add(input.len().saturating_mul(RATIO));
    }

    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), FormatError> {
        self.spent = self.spent.saturating_add(bytes);
        let limit = self.earned.min(self.limit);
        if self.spent > limit { Err(FormatError::TooLarge { limit }) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_save_may_take_more_than_any_delivery() {
        let (mut save, mut delivery) = (Allowance::for_storage(), Allowance::for_delivery());
        [&mut save, &mut delivery].into_iter().for_each(|one| one.earn(&vec![0; 8 << 20]));
        assert_eq!((save.spend(4 << 30), delivery.spend(1 << 30)), (Ok(()), Ok(())));
        assert_eq!(delivery.spend(1), Err(FormatError::TooLarge { limit: 1 << 30 }));
    }
}
