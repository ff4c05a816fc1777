//! From a world to a season: trials first, and then the arrangement.

use std::collections::BTreeMap;

use super::corpus::Corpus;
use super::metrics::Metrics;
use super::samples::GridTooLarge;
use super::season::{Season, SeasonSlot};
use super::sequence::{self, Choice, Entry};
use super::survey::{Flaw, Survey, survey};
use crate::generate::spec::{Spec, SpecError, StratumDef, WorldDef};
use crate::lattice::dice::Dice;
use crate::lattice::simd::InstructionSet;
use crate::world::snapshot::Snapshot;

/// The seeds that a survivor may try in its slot before it is rejected after all.
const ATTEMPTS: usize = 4;

/// Why there is no season.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ComposeError {
    /// A stratum cannot be measured.
    #[error(transparent)]
    Grid(#[from] GridTooLarge),
    /// The strata together pass a limit of a world.
    #[error(transparent)]
    Spec(#[from] SpecError),
    /// There are more free slots than survivors.
    #[error(
        "{survivors} of {} candidates survived, and {free} slots are free; \
         raise `composer.candidates`{}", .survivors + .rejected.len(), tally(.rejected)
    )]
    TooFewSurvivors {
        /// The slots to fill.
        free: usize,
        /// The candidates that could fill one.
        survivors: usize,
        /// The others.
        rejected: Vec<Rejection>,
    },
}

/// A candidate that did not survive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection {
    /// Its stratum's name.
    pub name: String,
    /// Why.
    pub flaw: Flaw,
}

/// An example of the corpus or a candidate, measured between two copies of itself.
#[derive(Clone, Debug)]
pub struct Trial {
    stratum: StratumDef,
    survey: Survey,
    /// The seeds that have failed it in a slot.
    failures: usize,
}

/// Composes from one world, by its seed and its `composer` keys.
pub struct Composer {
    /// With the corpus's ops, and no strata.
    world: WorldDef,
    corpus: Corpus,
    /// For each slot, the example that is fixed in it.
    fixed: Vec<Option<usize>>,
    simd: InstructionSet,
}

impl Composer {
    /// For a season of `slots` strata. Those of them that the world's `layout.fixed` lists stay.
    pub fn new(spec: Spec, slots: usize, simd: InstructionSet) -> Self {
        let (def, corpus) = (spec.def(), Corpus::new(spec.def()));
        let fixed = |slot: usize| {
            let name = &def.layout.is_fixed(slot).then(|| spec.slot(slot))?.name;
            def.strata.iter().position(|stratum| stratum.name == *name)
        };
        let world = WorldDef { ops: corpus.ops.clone(), strata: Vec::new(), ..def.clone() };
        Self { world, corpus, fixed: (0..slots).map(fixed).collect(), simd }
    }

    /// The number of trials: one for each example, and then one for each candidate.
    pub fn trial_count(&self) -> usize {
        self.corpus.examples.len() + self.world.composer.candidates as usize
    }

    /// Runs one trial. The same world, seed and index always give the same result.
    pub fn trial(&self, index: usize) -> Result<Trial, GridTooLarge> {
        let examples = &self.corpus.examples;
        let stratum = examples.get(index).cloned();
        let stratum = stratum.unwrap_or_else(|| self.corpus.candidate(index - examples.len()));
        let slots = (0..3).map(|copy| SeasonSlot {
            seed: self.corpus.seed(index, ATTEMPTS + copy),
            stratum: stratum.clone(),
            ..SeasonSlot::default()
        });
        let survey = match Season::new(0, self.world.clone(), slots.collect()) {
            Ok(rig) => survey(&Snapshot::new(rig.spec().clone(), self.simd), 1)?,
            Err(SpecError { faults }) => {
                let key = faults[0].path.trim_start_matches("strata[0].");
                let flaw = Flaw::Invalid(format!("`{key}` {}", faults[0].problem));
                Survey { metrics: Metrics::default(), flaw: Some(flaw) }
            }
        };
        Ok(Trial { stratum, survey, failures: 0 })
    }

    /// Makes season `number` from all the trials in order, and lists the rejected candidates.
    ///
    /// A stratum's field depends on its depth and its neighbours, so each is judged again where it
    /// ends up. For that, `survey_all` gives the [`survey`] of each slot of a world.
    ///
    /// # Panics
    /// If a trial is missing.
    pub fn arrange(
        &self,
        number: u32,
        mut trials: Vec<Trial>,
        mut survey_all: impl FnMut(&Snapshot) -> Result<Vec<Survey>, GridTooLarge>,
    ) -> Result<(Season, Vec<Rejection>), ComposeError> {
        assert_eq!(trials.len(), self.trial_count(), "a trial is missing");
        loop {
            let choices = self.choose(&trials)?;
            let slots = choices.iter().enumerate().map(|(slot, &Choice { index, reason })| {
                let is_fixed = self.fixed[slot].is_some();
                let own_seed = || self.corpus.seed(index, trials[index].failures);
                SeasonSlot {
                    seed: if is_fixed { self.world.layout.seed_of(slot) } else { own_seed() },
                    reason: reason.to_owned(),
                    boss: sequence::is_boss(&self.world.composer, slot, choices.len()),
                    metrics: Metrics::default(),
                    stratum: trials[index].stratum.clone(),
                }
            });
            let season = Season::new(number, self.world.clone(), slots.collect())?;
            let surveys = survey_all(&Snapshot::new(season.spec().clone(), self.simd))?;

            let mut is_sound = true;
            for ((choice, survey), fixed) in choices.iter().zip(&surveys).zip(&self.fixed) {
                if let (Some(flaw), None) = (&survey.flaw, fixed) {
                    let trial = &mut trials[choice.index];
                    (trial.failures, is_sound) = (trial.failures + 1, false);
                    trial.survey.flaw = (trial.failures == ATTEMPTS).then(|| flaw.clone());
                }
            }
            if is_sound {
                let metrics = surveys.into_iter().map(|survey| survey.metrics);
                return Ok((season.with_metrics(metrics), self.rejected(&trials)));
            }
        }
    }

    fn choose(&self, trials: &[Trial]) -> Result<Vec<Choice>, ComposeError> {
        let entry = |index: usize| Entry {
            index,
            archetype: trials[index].stratum.archetype.name(),
            profile: trials[index].survey.metrics.profile(),
        };
        let examples = self.corpus.examples.len();
        let sound = (examples..trials.len()).filter(|&index| trials[index].survey.flaw.is_none());
        let survivors: Vec<Entry> = sound.map(entry).collect();
        let free = self.fixed.iter().filter(|fixed| fixed.is_none()).count();
        if survivors.len() < free {
            let (survivors, rejected) = (survivors.len(), self.rejected(trials));
            return Err(ComposeError::TooFewSurvivors { free, survivors, rejected });
        }
        let corpus = trials[..examples].iter().map(|trial| &trial.survey.metrics);
        Ok(sequence::choose(
            &self.world.composer,
            Dice::new(self.world.seed).of("outliers"),
            self.fixed.iter().map(|fixed| fixed.map(entry)).collect(),
            survivors,
            sequence::mean_profile(corpus),
        ))
    }

    fn rejected(&self, trials: &[Trial]) -> Vec<Rejection> {
        let rejection = |Trial { stratum, survey, .. }: &Trial| {
            Some(Rejection { name: stratum.name.clone(), flaw: survey.flaw.clone()? })
        };
        trials[self.corpus.examples.len()..].iter().filter_map(rejection).collect()
    }
}

/// A line for each flaw, with the number of candidates that have it.
fn tally(rejected: &[Rejection]) -> String {
    let mut counts = BTreeMap::new();
    rejected.iter().for_each(|rejection| *counts.entry(&rejection.flaw).or_insert(0) += 1);
    counts.iter().map(|(flaw, count)| format!("\n  {count} rejected: {flaw}")).collect()
}
