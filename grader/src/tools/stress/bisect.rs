//! Finds a large number at which the answer changes, where rounding and off-by-one faults show.

use anyhow::Result;
use fastrand::Rng;

use super::reach::Reach;
use super::setup::StressSetup;
use crate::base::terms::Limits;
use crate::engine::{RunOverrides, Start};
use crate::os::Worker;
use crate::shape::FittedInput;
use crate::store::Key;
use crate::tools::inputs::{Answer, digest};

/// Other inputs soon try every value of a narrower range.
const NARROWEST: i128 = 1000;

/// Two inputs that differ by one in a single number, and have different answers.
pub fn bisect(
    setup: &StressSetup,
    reach: &Reach,
    worker: &mut dyn Worker,
    parent: &FittedInput,
    random: &mut Rng,
) -> Result<Option<[Vec<u8>; 2]>> {
    let mut numbers = parent.numbers();
    numbers.retain(|number| {
        !number.is_length && number.range.end() - number.range.start() >= NARROWEST
    });
    if numbers.is_empty() {
        return Ok(None);
    }
    let number = &numbers[random.u64(..numbers.len() as u64) as usize];
    let mut answer_at = |value| match parent.with_number(number, value) {
        Some(text) => quick_answer(setup, reach, worker, &text),
        None => Ok(None),
    };
    let (least, most) = number.range.clone().into_inner();
    let mut high = random.i128(least..=most);
    let mut low = if random.bool() {
        number.value.min(high)
    } else {
        random.i128(least..=high)
    };
    let Some(of_high) = answer_at(high)? else {
        return Ok(None);
    };
    if answer_at(low)?.is_none_or(|answer| answer == of_high) {
        return Ok(None);
    }
    // Neighbours often differ already, and then no search is needed.
    let mut middle = high - 1;
    while high - low > 1 {
        match answer_at(middle)? {
            None => return Ok(None),
            Some(answer) if answer == of_high => high = middle,
            Some(_) => low = middle,
        }
        middle = low + (high - low) / 2;
    }
    let sides = parent
        .with_number(number, low)
        .zip(parent.with_number(number, high));
    Ok(sides.map(Into::into))
}

/// The digest of the reference's answer, unless that takes long.
fn quick_answer(
    setup: &StressSetup,
    reach: &Reach,
    worker: &mut dyn Worker,
    text: &[u8],
) -> Result<Option<Key>> {
    let Some((reference, time)) = setup.reference.as_ref().zip(reach.patience_for_many()) else {
        return Ok(None);
    };
    let overrides = RunOverrides {
        stop_at: Some(Limits {
            time,
            ..reference.limits
        }),
        start: Start::Warm,
        ..RunOverrides::default()
    };
    let answer = Answer::of(reference, worker, &setup.inputs.captured(text)?, overrides)?;
    answer
        .ok()
        .map(|answer| digest(answer.output()))
        .transpose()
}
