use super::*;

const WIDE: [u64; 7] = [1000, 2000, 4000, 8000, 15_000, 30_000, 60_000];
const NARROW: [u64; 6] = [15, 16, 17, 18, 19, 20];

/// A variant whose work at the last size takes 800 ms, and whose times are each off by up to 5%.
fn measured(sizes: &[u64], cost: fn(f64) -> f64) -> Growth {
    let mut random = fastrand::Rng::with_seed(1);
    let scale = 800.0 / cost(sizes[sizes.len() - 1] as f64);
    Growth::sample("a", sizes, |n| {
        cost(n) * scale * (0.95 + random.f64() / 10.0)
    })
}

fn order(growth: &Growth) -> Option<Order> {
    Fit::of(growth).map(|fit| fit.order())
}

#[test]
fn names_each_order_through_noise() {
    let named = |sizes: &[u64], cost| order(&measured(sizes, cost)).unwrap();
    let factorial = |n: f64| (1..=n as u64).product::<u64>() as f64;
    assert_eq!(named(&WIDE, |n| n), Order::Linear);
    assert_eq!(named(&WIDE, |n| n * n.ln()), Order::Linearithmic);
    assert_eq!(named(&WIDE, |n| n.powf(1.5)), Order::RootCubed);
    assert_eq!(named(&WIDE, |n| n * n), Order::Quadratic);
    assert_eq!(named(&WIDE, |n| n.powi(3)), Order::Cubic);
    assert_eq!(named(&WIDE, |n| n.powi(4)), Order::Quartic);
    assert_eq!(named(&NARROW, |n| n.exp2() * n * n), Order::PowerOfTwo);
    assert_eq!(named(&NARROW, |n| 3.0_f64.powf(n)), Order::PowerOfThree);
    assert_eq!(named(&[8, 9, 10, 11], factorial), Order::Factorial);
}

#[test]
fn cache_misses_and_a_drift_in_start_up_do_not_change_the_order() {
    let bent = measured(&WIDE, |n| n.powf(1.3));
    assert_eq!(order(&bent), Some(Order::Linearithmic));
    let drifted = Growth::sample("a", &WIDE, |n| 1.0 + n * n / 4e6);
    assert_eq!(order(&drifted), Some(Order::Quadratic));
}

#[test]
fn a_table_that_outgrows_the_cache_keeps_its_base() {
    let bent = |n: f64| (n - 12.0).exp2() * 2.0 * 1.8_f64.powf((n - 15.0).max(0.0));
    let mut growth = Growth::sample("a", &[12, 13, 14, 15, 16, 17, 18], bent);
    assert_ne!(order(&growth), Some(Order::PowerOfTwo));
    (growth.points.iter_mut()).for_each(|point| point.memory_kb += 1 << (point.size - 4));
    assert_eq!(order(&growth), Some(Order::PowerOfTwo));
}

#[test]
fn two_points_and_a_tle_name_only_a_factorial() {
    let stopped = |sizes: &[u64], work_ms: fn(f64) -> f64, size| {
        order(&Growth::sample("a", sizes, work_ms).failing_at(size, Verdict::TimeLimit))
    };
    let tenfold = |n: f64| 9.0 * 10.0_f64.powf(n - 9.0);
    assert_eq!(stopped(&[9, 10], tenfold, 11), Some(Order::Factorial));
    assert_eq!(stopped(&[1000, 2000], |n| n * n / 16e3, 4000), None);
}

#[test]
fn a_bend_where_memory_passes_the_cache_is_not_a_steeper_order() {
    let mut growth = measured(&WIDE, |n| n * (n / 8000.0).max(1.0).powf(0.8));
    assert_ne!(order(&growth), Some(Order::Linear));
    (growth.points.iter_mut()).for_each(|point| point.memory_kb += point.size / 4);
    assert_eq!(order(&growth), Some(Order::Linear));
}

#[test]
fn one_slow_run_does_not_hide_the_order() {
    let mut growth = measured(&WIDE, |n| n * n);
    assert!(!is_in_doubt(&growth));
    growth.points[5].cpu_ms *= 3.0;
    assert_eq!(order(&growth), Some(Order::Quadratic));
    growth.points[4].cpu_ms *= 1.5;
    assert!(is_in_doubt(&growth));
}

#[test]
fn a_slow_start_does_not_flatten_the_curve() {
    let mut growth = Growth::sample("a", &WIDE, |n| 100.0 + n * n / 4e6);
    growth.startup_ms = 100.5;
    assert_eq!(order(&growth), Some(Order::Quadratic));
}

#[test]
fn withholds_what_the_data_cannot_say() {
    assert_eq!(order(&measured(&WIDE[5..], |n| n * n)), None);
    assert_eq!(order(&measured(&[1000, 1100, 1200], |n| n * n)), None);
    assert_eq!(order(&measured(&WIDE, |n| n.powf(2.5))), None);
    assert_eq!(order(&measured(&WIDE, f64::sqrt)), None);
    assert_eq!(order(&measured(&NARROW, |n| 1.5_f64.powf(n))), None);
    assert_eq!(order(&Growth::sample("a", &NARROW, |_| 0.0)), None);
    let erratic = |n: f64| n * if n % 4000.0 == 0.0 { 8.0 } else { 1.0 };
    assert_eq!(order(&measured(&WIDE, erratic)), None);
}

#[test]
fn only_a_time_too_short_for_a_loop_is_constant() {
    let sizes = [1, 1000, 1_000_000];
    let flat = Growth::sample("a", &sizes, |_| 0.01);
    assert_eq!(order(&flat), Some(Order::Constant));
    assert_eq!(order(&Growth::sample("a", &sizes, |n| n * 0.6e-6)), None);
}

#[test]
fn a_tle_that_the_curve_does_not_expect_withdraws_it() {
    let quick = Growth::sample("a", &WIDE, |n| n / 2000.0);
    assert_eq!(order(&quick), Some(Order::Linear));
    assert_eq!(order(&quick.failing_at(80_000, Verdict::TimeLimit)), None);
}

#[test]
fn projects_along_the_curve_and_stays_finite() {
    let quadratic = Fit::of(&measured(&WIDE, |n| n * n)).unwrap();
    assert!((70e3..90e3).contains(&quadratic.ms_at(600_000)));
    let exponential = Fit::of(&measured(&NARROW, f64::exp2)).unwrap();
    assert!(exponential.ms_at(1_000_000).is_finite());
}

#[test]
fn a_coarse_clock_gives_the_true_order_or_none() {
    const STEP: f64 = 15.625;
    let order = |sizes: &[u64], work_ms: fn(f64) -> f64| {
        let counted = |size| (work_ms(size) / STEP).floor() * STEP;
        let growth = Growth {
            clock_step_ms: Some(STEP),
            ..Growth::sample("a", sizes, counted)
        };
        Fit::of(&growth).map(|fit| fit.order())
    };
    // Each of these times is counted as nothing, or as very few steps.
    assert_eq!(order(&[1000, 100_000, 1_000_000], |n| n * 1e-5), None);
    assert_eq!(order(&[16, 31, 47, 65, 79], |n| n), None);
    assert_eq!(
        order(&[10, 100, 300, 450, 700, 1000], |n| n * n * 1e-3),
        Some(Order::Quadratic)
    );
}
