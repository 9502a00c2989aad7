//! Takes a brute force that lies beside a source as the reference, once it has passed the task's cases.

use anyhow::Result;

use super::{Inputs, Standing};
use crate::engine::{Engine, Event};
use crate::model::plan::{BruteForce, Task};

/// The task with the first such brute force as its reference, and without the others.
pub fn with_brute_force(engine: &Engine, task: &Task) -> Result<Task> {
    let mut chosen = task.clone();
    for brute_force in &task.brute_forces {
        let name = &brute_force.name;
        let on_trial = Task {
            reference: Some(name.clone()),
            ..task.clone()
        };
        let inputs = Inputs::unchecked(engine, &on_trial)?;
        let fault = fault_of_reference(brute_force, &inputs, engine)?;
        engine.reporter.report(Event::Notice(&match &fault {
            Some(fault) => format!("no answer is taken from {name}, which {fault}"),
            None if inputs.vouching_cases().is_empty() => format!("{name} is the reference"),
            None => format!(
                "{name} passes the cases of {}, so it is the reference",
                task.name
            ),
        }));
        if fault.is_none() {
            chosen.reference = Some(name.clone());
            break;
        }
    }
    let unused = |name: &String| {
        (task.brute_forces.iter()).any(|brute_force| brute_force.name == *name)
            && Some(name) != chosen.reference.as_ref()
    };
    chosen.solutions.retain(|solution| !unused(&solution.name));
    Ok(chosen)
}

/// The words follow the reference's name.
fn fault_of_reference(
    brute_force: &BruteForce,
    inputs: &Inputs,
    engine: &Engine,
) -> Result<Option<String>> {
    if !brute_force.names_the_problem && inputs.vouching_cases().is_empty() {
        return Ok(Some(
            "has no sample to show that it solves this problem; --reference says that it does"
                .to_owned(),
        ));
    }
    let Ok(Some(reference)) = inputs.reference() else {
        return Ok(Some("does not compile".to_owned()));
    };
    Ok(
        match engine
            .pool
            .alone(|worker| inputs.standing(worker, &reference))?
        {
            Standing::Trusted => None,
            Standing::Untried => Some("finished none of the task's cases".to_owned()),
            Standing::Faulty(fault) => Some(fault),
        },
    )
}
