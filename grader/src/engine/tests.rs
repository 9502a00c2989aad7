use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use anyhow::bail;

use super::*;
use crate::base::terms::MIB;
use crate::base::text::RealPath;
use crate::model::results::Report;
use crate::os::fake::{Fake, printing};
use crate::os::{Crash, Execution, Overflow, SandboxMode, Status, Stop, lock};
use crate::problem::config::Config;
use crate::problem::{self, Project, RootKind, Selection};
use crate::store::write_atomically;

/// The task `t`, whose case `n` has `n` as its input and its answer.
pub(super) struct Fixture {
    pub folder: tempfile::TempDir,
    jobs: usize,
    cached: bool,
    pub sandbox: SandboxMode,
    events: Mutex<Vec<String>>,
}

impl Reporter for Fixture {
    fn report(&self, event: Event) {
        lock(&self.events).push(match event {
            Event::SolutionBegan { solution, .. } => solution.name.clone(),
            Event::CaseJudged { case, .. } => format!("{}:{}", case.name, case.verdict),
            Event::SolutionEnded(solution) => format!("={}", solution.verdict),
            _ => return,
        });
    }
}

impl Fixture {
    pub fn new(solutions: &[&str], cases: usize, settings: &str) -> Self {
        let fixture = Self {
            folder: tempfile::tempdir().unwrap(),
            jobs: 1,
            cached: false,
            sandbox: SandboxMode::Off,
            events: Mutex::default(),
        };
        // `gcc` is never started here, but it must be found on every system.
        let language = "languages.fake = { extensions = 'f', run = 'gcc {entry}' }";
        fixture.write("judge.toml", &format!("{language}\n[tasks.t]\n{settings}"));
        fixture.write("tools/helper.f", "");
        for name in solutions {
            fixture.write(&format!("solutions/t/{name}"), "");
        }
        for case in 1..=cases {
            fixture.write(&format!("cases/t/{case}.in"), &case.to_string());
            fixture.write(&format!("cases/t/{case}.out"), &case.to_string());
        }
        fixture
    }

    pub fn write(&self, path: &str, content: &str) {
        write_atomically(&self.folder.path().join(path), content.as_bytes()).unwrap();
    }

    fn judge(&self, platform: &Fake, adjust: impl FnOnce(&mut Request)) -> Report {
        self.with_engine(platform, |engine| {
            let mut request = Request {
                assignments: Assignment::all(&engine.plan),
                ..Request::default()
            };
            adjust(&mut request);
            engine.judge(request).unwrap()
        })
    }

    pub fn with_engine<T>(&self, platform: &dyn Platform, work: impl FnOnce(&Engine) -> T) -> T {
        let root = self.folder.path().real_path().unwrap();
        let workspace = Workspace::open(Some(&root)).unwrap();
        let project = Project {
            config: Config::load(&root, None).unwrap(),
            kind: RootKind::Folders,
            root,
            zip: None,
        };
        let plan = problem::plan(&project, &Selection::default()).unwrap();
        let around = Surroundings {
            root: &project.root,
            languages: &project.config.languages,
            workspace: &workspace,
            cancel: &Cancel::default(),
            reporter: self,
        };
        let options = Options {
            jobs: self.jobs,
            sandbox: self.sandbox,
            time_scale: 1.0,
            overtime: 1.0,
            build: Default::default(),
            instructions: false,
            shown: Shown::Failures,
            cached: self.cached,
            waives_failures: false,
            has_all_cases: true,
            flags: Vec::new(),
        };
        work(&Engine::new(platform, around, plan, options).unwrap())
    }

    fn events(&self) -> String {
        std::mem::take(&mut *lock(&self.events)).join(" ")
    }
}

fn verdicts(report: &Report) -> String {
    let cases = report.solutions.iter().flat_map(|solution| &solution.cases);
    Vec::from_iter(cases.map(|case| case.verdict.code())).join(" ")
}

/// `wrong.f` fails the second case, and all else passes.
fn wrong_on_two() -> Fake {
    Fake::new(|name, input| {
        Ok(printing(if (name, input) == ("wrong.f", "2") {
            "0"
        } else {
            input
        }))
    })
}

#[test]
fn events_come_in_the_plans_order() {
    let mut fixture = Fixture::new(&["right.f", "wrong.f"], 3, "");
    fixture.jobs = 4;
    assert!(fixture.judge(&wrong_on_two(), |_| {}).complete);
    assert_eq!(
        fixture.events(),
        "right.f 1:AC 2:AC 3:AC =AC wrong.f 1:AC 2:WA 3:AC =WA"
    );
}

#[test]
fn a_right_answer_does_not_excuse_a_limit_or_a_crash() {
    let platform = Fake::new(|_, input| {
        let mut run = printing(input);
        match input {
            "1" => run.cpu = Duration::from_millis(1001),
            "2" => run.counted_wall = Duration::from_millis(3001),
            "3" => run.peak_memory = 16 * MIB + 1,
            "4" => run.overflow = Some(Overflow::Stdout),
            "5" => run.status = Status::Crashed(Crash::Abort),
            "6" => run.stopped = Some(Stop::Wall),
            _ => (run.cpu, run.peak_memory) = (Duration::from_secs(1), 16 * MIB),
        }
        Ok(run)
    });
    let report = Fixture::new(&["a.f"], 7, "").judge(&platform, |_| {});
    assert_eq!(verdicts(&report), "TLE TLE MLE OLE RE TLE AC");
}

#[test]
fn the_graders_own_error_is_one_cases_je() {
    let platform = Fake::new(|_, input| match input {
        "1" => bail!("no launcher"),
        _ => Ok(printing(input)),
    });
    let report = Fixture::new(&["a.f"], 2, "").judge(&platform, |_| {});
    assert_eq!(verdicts(&report), "JE AC");
    assert_eq!(
        report.solutions[0].cases[0].message.as_deref(),
        Some("no launcher")
    );
}

#[test]
fn fail_fast_skips_all_that_follows() {
    let mut fixture = Fixture::new(&["wrong.f", "z.f"], 3, "");
    fixture.jobs = 3;
    let report = fixture.judge(&wrong_on_two(), |request| request.fail_fast = true);
    assert_eq!(verdicts(&report), "AC WA SKIP SKIP SKIP SKIP");
    assert!(!report.complete);
}

#[test]
fn the_first_failures_get_details_whichever_ends_first() {
    // The first case ends only once the last has begun.
    let meeting = Barrier::new(2);
    let platform = Fake::new(move |_, input| {
        if input == "1" || input == "55" {
            meeting.wait();
        }
        Ok(printing("0"))
    });
    let mut fixture = Fixture::new(&["a.f"], 55, "");
    fixture.jobs = 2;
    let report = fixture.judge(&platform, |_| {});
    let detailed = (report.solutions[0].cases.iter()).filter(|case| case.details.is_some());
    assert!(detailed.map(|case| case.number).eq(1..=50));
}

#[test]
fn a_narrow_tle_beside_another_job_is_run_again_alone() {
    let (meeting, runs) = (Barrier::new(2), Arc::new(AtomicUsize::new(0)));
    let counted = Arc::clone(&runs);
    let platform = Fake::new(move |_, input| {
        let mut run = printing(input);
        if counted.fetch_add(1, SeqCst) < 2 {
            meeting.wait();
            run.cpu = Duration::from_millis(if input == "1" { 1050 } else { 1150 });
        }
        Ok(run)
    });
    let mut fixture = Fixture::new(&["a.f"], 2, "");
    fixture.jobs = 2;
    let report = fixture.judge(&platform, |_| {});
    assert_eq!((&*verdicts(&report), runs.load(SeqCst)), ("AC TLE", 3));
    assert!(report.solutions[0].cases[0].rerun_alone);
}

#[test]
fn an_interactors_rejection_outranks_the_solutions_crash() {
    for (code, verdict) in [(42, "RE"), (43, "WA"), (0, "JE")] {
        let platform = Fake::new(move |name, _| {
            let status = Status::Exited(if name == "helper.f" { code } else { 1 });
            Ok(Execution {
                status,
                ..printing("")
            })
        });
        let settings = "interactor = { program = 'tools/helper.f', protocol = 'kattis' }";
        let report = Fixture::new(&["a.f"], 1, settings).judge(&platform, |_| {});
        assert_eq!(verdicts(&report), verdict);
    }
}

#[test]
fn first_failure_stops_each_solution_and_goes_on_to_the_next() {
    for jobs in [1, 4] {
        let mut fixture = Fixture::new(&["wrong.f", "z.f"], 4, "");
        fixture.jobs = jobs;
        let report = fixture.judge(&wrong_on_two(), |request| request.first_failure = true);
        assert_eq!(verdicts(&report), "AC WA SKIP SKIP AC AC AC AC");
        assert!(!report.complete && !report.solutions[0].as_expected);
    }
    let platform = Fake::new(|_, input| {
        assert_eq!(input, "1", "a later case was run");
        Ok(printing("0"))
    });
    let report =
        Fixture::new(&["a.f"], 3, "").judge(&platform, |request| request.first_failure = true);
    assert_eq!(verdicts(&report), "WA SKIP SKIP");
}

fn reused(report: &Report) -> Vec<usize> {
    let cases = report.solutions.iter().flat_map(|solution| &solution.cases);
    cases
        .filter(|case| case.cached)
        .map(|case| case.number)
        .collect()
}

#[test]
fn only_a_result_that_would_repeat_is_reused() {
    let platform = Fake::new(|_, input| {
        let mut run = printing(if input == "2" { "0" } else { input });
        match input {
            "3" => run.peak_memory = 100 * MIB,
            "4" => run.cpu = Duration::from_millis(810),
            "5" => run.peak_memory = 13 * MIB,
            "6" => run.peak_memory = 17 * MIB,
            "7" => run.wall = Duration::from_millis(2900),
            "8" => (run.stopped, run.cpu) = (Some(Stop::Cpu), Duration::from_secs(2)),
            "9" => bail!("no launcher"),
            _ => {}
        }
        Ok(run)
    });
    let mut fixture = Fixture::new(&["a.f"], 9, "");
    fixture.cached = true;
    let [first, second] = [(); 2].map(|()| fixture.judge(&platform, |_| {}));
    assert_eq!((reused(&first), reused(&second)), (vec![], vec![1, 2, 3]));
    assert_eq!(verdicts(&second), "AC WA MLE AC AC MLE AC TLE JE");
    let wrong = |report: &Report| report.solutions[0].cases[1].details.clone().unwrap().diff;
    assert_eq!(wrong(&first), wrong(&second));
}

#[test]
fn a_case_that_changes_while_it_runs_is_not_remembered() {
    let mut fixture = Fixture::new(&["a.f"], 1, "");
    fixture.cached = true;
    fixture.write("cases/t/1.out", "0");
    let answer = fixture.folder.path().join("cases/t/1.out");
    let mends_answer = Fake::new(move |_, input| {
        std::fs::write(&answer, input)?;
        Ok(printing(input))
    });
    assert_eq!(verdicts(&fixture.judge(&mends_answer, |_| {})), "AC");
    fixture.write("cases/t/1.out", "0");
    assert_eq!(verdicts(&fixture.judge(&wrong_on_two(), |_| {})), "WA");
}

/// The work has a thread of its own, so that a deadlock fails the test and does not hang it.
fn in_time<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(work()));
    receiver.recv_timeout(Duration::from_secs(120)).unwrap()
}

#[test]
fn a_job_gets_a_program_that_is_built_already() {
    let is_ready = in_time(|| {
        Fixture::new(&["a.f"], 1, "").with_engine(&wrong_on_two(), |engine| {
            let target = Assignment::all(&engine.plan)[0]
                .targets(engine.options.build)
                .remove(0);
            engine.built(&target).unwrap();
            let built = engine.pool.alone(|_| engine.built(&target));
            matches!(built, Ok(crate::build::Built::Ready(_)))
        })
    });
    assert!(is_ready);
}
