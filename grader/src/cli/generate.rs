//! `grader gen`

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;

use super::inputs::{InputFlags, random_seed};
use super::keeping::settle_shape;
use super::outputs::to_stdout;
use super::setup::{Asked, Setup};
use super::{Exit, Shell};
use crate::engine::{Attempt, RunOverrides};
use crate::model::plan::Plan;
use crate::problem::{self, Purpose};
use crate::shape::{InputRecipe, Lengths, Shape, Style, whole_number};
use crate::tools::inputs::{Answer, Inputs, said, with_brute_force};

/// Small enough to read.
const USUAL_SIZE: u64 = 10;

#[derive(Args)]
pub struct Generate {
    /// A task or a source file; --statement, --input or --gen needs none
    #[arg(value_name = "TASK|FILE")]
    filter: Option<String>,
    #[command(flatten)]
    inputs: InputFlags,
    /// A number, or max for the shape's bound [default: a small input]
    #[arg(long, value_name = "N|max", value_parser = parse_size)]
    size: Option<Size>,
    /// The same seed gives the same input [default: random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// One kind of hard input [default: the seed chooses for each part]
    #[arg(long)]
    style: Option<Style>,
    /// Put the other lengths at a bound [default: in proportion to the size]
    #[arg(long, requires = "size")]
    lengths: Option<Lengths>,
    /// Add it to the task's cases, with the reference's answer
    #[arg(long)]
    save: bool,
}

#[derive(Clone, Copy)]
enum Size {
    Max,
    Number(u64),
}

pub fn generate(args: &Generate, shell: &Shell) -> Result<Exit> {
    // A shape alone runs no program, so it needs no engine.
    if let InputFlags {
        input: Some(text),
        generator: None,
        validator: None,
        ..
    } = &args.inputs
        && args.filter.is_none()
        && !args.save
    {
        let shape = Shape::parse(text)?;
        return to_stdout(&shape.generate(args.origin(Some(&shape), shell)?)?).map(|()| Exit::Met);
    }
    let asked = Asked {
        purpose: Purpose::Search,
        filters: args.filter.as_slice(),
        inputs: Some(&args.inputs),
        ..Asked::default()
    };
    let setup = Setup::new(asked, shell)?;
    let has_maker = args.inputs.input.is_some()
        || args.inputs.generator.is_some()
        || args.inputs.statement.is_some();
    let plan = match args.filter.is_none() && has_maker && !args.save {
        true => Plan {
            tasks: vec![problem::bare_task(&setup.project, &setup.selection)?],
            ..Plan::default()
        },
        false => setup.plan_of_one_task()?,
    };
    settle_shape(&plan.tasks[0], shell)?;
    let engine = setup.start(plan)?;
    let task = match args.save {
        true => &with_brute_force(&engine, engine.only_task())?,
        false => engine.only_task(),
    };
    let inputs = Inputs::new(&engine, task, args.inputs.narrow)?;
    ensure!(
        !args.save || !inputs.task.takes_any_answer(),
        "--save needs one right answer, or a checker"
    );
    let reference = args
        .save
        .then(|| {
            inputs.reference()?.context(
                "--save needs an answer: pass --reference FILE, or set `reference` in judge.toml",
            )
        })
        .transpose()?;
    ensure!(
        args.style.is_none() && args.lengths.is_none() || inputs.shape().is_some(),
        "--style and --lengths are for a shape, and a generator makes these inputs"
    );
    let origin = args.origin(inputs.shape(), shell)?;
    let input = engine.pool.alone(|worker| inputs.make(worker, origin))?;
    let Some(reference) = reference else {
        return to_stdout(&input.content().head(usize::MAX)?).map(|()| Exit::Met);
    };
    ensure!(
        inputs.task.doubts().is_empty(),
        "an input that may break a doubted sentence cannot be a case; settle the doubts, and delete them from the shape file"
    );
    inputs.vouch_for_reference(&reference)?;
    let name = &reference.solution.name;
    let answer = (engine.pool)
        .alone(|worker| Answer::of(&reference, worker, &input, RunOverrides::default()))?;
    let answer = answer.map_err(|Attempt { finding, run, .. }| {
        let verdict = finding.verdict();
        anyhow!(
            "the reference, {name}, got {verdict} on {origin}: {finding}{}",
            said(&run)
        )
    })?;
    let saved = inputs.save("generated", &input, &answer)?;
    let words = format!(
        "Saved {} ({origin}), with the answer of {name}.",
        engine.builder.shown(&saved.input)
    );
    shell.console.say(anstyle::Style::new(), &words);
    Ok(Exit::Met)
}

impl Generate {
    /// `shape` is there if it makes the input.
    fn origin(&self, shape: Option<&Shape>, shell: &Shell) -> Result<InputRecipe> {
        let seed = self.seed.unwrap_or_else(random_seed);
        let sizes = shape.and_then(Shape::sizes);
        let (least, most) = sizes
            .clone()
            .map_or((0, u64::MAX), |sizes| sizes.into_inner());
        let size = match (self.size, sizes) {
            (Some(Size::Number(size)), _) => size,
            (Some(Size::Max), Some(_)) => most,
            (Some(Size::Max), None) if shape.is_none() => {
                bail!("a generator has no known bound; give --size a number")
            }
            (None, Some(sizes)) if shape.is_some_and(|shape| !shape.grows()) => {
                fastrand::Rng::with_seed(seed).u64(sizes)
            }
            _ => USUAL_SIZE.clamp(least, most),
        };
        ensure!(
            size >= least,
            "the shape has no input of size {size}; its least is {least}"
        );
        if size > most {
            shell
                .console
                .notice(&format!("size {size} is past the shape's bound, {most}"));
        }
        let has_size = shape.is_none_or(|shape| shape.sizes().is_some());
        Ok(InputRecipe {
            seed,
            size,
            has_size,
            style: self.style,
            lengths: match self.size {
                None if has_size => Lengths::Random,
                _ => self.lengths.unwrap_or(Lengths::InProportion),
            },
        })
    }
}

fn parse_size(text: &str) -> Result<Size, String> {
    match text {
        "max" => Some(Size::Max),
        _ => whole_number(text).map(Size::Number),
    }
    .ok_or_else(|| "expected a whole number, such as 1000 or 2e5, or `max`".to_owned())
}
