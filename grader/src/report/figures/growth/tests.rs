use super::*;
use crate::model::results::sample;
use crate::report::{html, markdown};

fn report(growths: &[Growth], bound: Option<u64>) -> Report {
    let solution = |growth: &Growth| {
        sample::solution(
            &format!("tour/{}", growth.name),
            Verdict::Accepted,
            Vec::new(),
        )
    };
    Report {
        growth: Some(growths.to_vec()),
        growth_bound: bound,
        ..sample::report(growths.iter().map(solution).collect())
    }
}

fn steep(name: &str) -> Growth {
    Growth::sample(name, &[4, 8, 10], |n| 10.0_f64.powf(n - 8.0)).failing_at(12, Verdict::TimeLimit)
}

#[test]
fn the_closing_sentence_claims_only_what_was_run() {
    let closing =
        |growths: &[Growth], bound| findings::closing(&report(growths, bound), growths).unwrap();
    let cut = Growth::sample("cut", &[4, 8], |_| 1.0);
    let all = [
        Growth::sample("flat", &[4, 8, 20], |_| 1.0),
        steep("a"),
        steep("b"),
        cut,
    ];
    assert_eq!(
        closing(&all, Some(20)),
        "At the bound, size 20: flat passes; a and b do not pass; cut was not run there."
    );
    assert_eq!(
        closing(&all[..2], Some(25)),
        "At size 20, the largest that was run: flat passes; a does not pass. The bound is 25."
    );
    assert_eq!(
        closing(&all[1..3], Some(20)),
        "At the bound, size 20: no variant passes; a and b get furthest, to 10."
    );
    // A failure past the bound says nothing of the bound.
    assert!(closing(&all[1..2], Some(11)).starts_with("At size 12, the largest that was run"));
}

#[test]
fn an_overtaking_needs_a_clear_lead_on_both_sides() {
    let remarks = |growths: &[Growth]| findings::remarks(&report(growths, None), growths);
    let flat = |ms| Growth::sample("flat", &[4, 8, 10, 12], move |_| ms);
    assert_eq!(
        remarks(&[flat(20.0), steep("a")]),
        ["flat overtakes a between sizes 8 and 10."]
    );
    assert_eq!(
        remarks(&[flat(120.0), steep("a")]),
        ["flat overtakes a between sizes 8 and 12."]
    );
    assert!(remarks(&[flat(0.3), steep("a")]).is_empty());
}

#[test]
fn a_long_table_folds_only_start_up() {
    let sizes = Vec::from_iter(1..=20);
    let table = by_size(&[Growth::sample("a", &sizes, |n| (n - 15.0).max(0.0) * 2.0)]);
    assert_eq!(table.rows.len(), 7);
    assert!(table.footnote.unwrap().contains("13 smaller sizes"));
}

#[test]
fn a_projection_is_rough() {
    let worded = [437.0, 2345.0, 1e6, 1e11, f64::MAX].map(rough_duration);
    assert_eq!(
        worded.join(", "),
        "about 440 ms, about 2.3 s, about 17 minutes, about 3.2 years, over a century"
    );
}

#[test]
fn names_stay_text_and_odd_data_still_draws() {
    let hostile = Growth {
        projected_ms: Some(f64::MAX),
        ..steep(sample::HOSTILE)
    };
    let lone = Growth::sample("lone", &[0], |_| -0.5);
    for growths in [vec![hostile, Growth::default()], vec![lone], Vec::new()] {
        let report = report(&growths, Some(u64::MAX));
        for page in [html::render(&report), markdown::render(&report)] {
            for unsafe_text in ["<script>", "\x1b", "NaN"] {
                assert!(!page.contains(unsafe_text), "{page}");
            }
        }
    }
}
