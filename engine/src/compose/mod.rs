//! Invents strata, measures them and chooses a season.
