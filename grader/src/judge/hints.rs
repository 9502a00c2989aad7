//! Likely causes of a failure, from what else is known about the run.

use crate::build::Program;
use crate::plan::{Io, LimitSettings};
use crate::results::Reason;
use crate::run::{Execution, Refusal};

/// What the sandbox kept it from doing, as a clause for the verdict's message.
pub fn refusals(run: &Execution, program: &Program) -> Option<String> {
    let is_telling = |refusal: &&Refusal| {
        !matches!(refusal, Refusal::Allocation(_))
            && (program.language.is_native() || !refusal.is_routine())
    };
    let mut refused: Vec<_> = run
        .refusals
        .iter()
        .filter(is_telling)
        .map(Refusal::to_string)
        .collect();
    if refused.is_empty() && run.stderr.contains("Permission denied") {
        refused.push("access to a file".to_owned());
    }
    (!refused.is_empty()).then(|| format!("the sandbox refused {}", refused.join(" and ")))
}

/// It used other files than `<name>.in` and `<name>.out`, or files where there are none.
pub fn wrong_files(
    run: &Execution,
    io: Io,
    name: &str,
    provided: &[std::path::PathBuf],
) -> Option<String> {
    let (input, output) = (format!("{name}.in"), format!("{name}.out"));
    let looks_like_input = |file: &&str| {
        file.ends_with(".in") || file.ends_with(".inp") || file.ends_with("input.txt")
    };
    // Runtimes name the file that they could not open.
    let complaint = run.stderr.line_with(&["No such file"]).unwrap_or_default();
    let named = complaint.split([' ', '\'', '"', ':']);
    let sought = run
        .trace
        .missing
        .iter()
        .map(String::as_str)
        .chain(named)
        .find(looks_like_input);
    let mut files = run
        .files
        .iter()
        .filter(|file| !provided.iter().any(|own| own == *file))
        .map(|file| file.to_string_lossy());
    let written = files.find(|file| io == Io::Stdio || *file != output);
    let wrote_answer = io != Io::Stdio && run.files.iter().any(|file| *file == *output);

    let deeds = match (sought, written.filter(|_| !wrote_answer)) {
        (Some(sought), Some(written)) => format!("it looked for {sought} and wrote {written}"),
        (Some(sought), None) => format!("it looked for {sought}"),
        (None, Some(written))
            if run.stdout.len() == 0 || written.to_lowercase().contains("out") =>
        {
            format!("it wrote {written}")
        }
        _ if io == Io::Files && !wrote_answer => {
            return Some(format!(
                "it wrote no {output}, and this task does not read standard output"
            ));
        }
        _ => return None,
    };
    let remedy = sought
        .and_then(|file| file.strip_suffix(".in"))
        .map(|stem| format!("; `--file {stem}` changes that"));
    Some(match io {
        Io::Stdio => format!("{deeds}, but this task uses standard input and output"),
        _ => format!(
            "{deeds}, but this task's files are {input} and {output}{}",
            remedy.unwrap_or_default()
        ),
    })
}

/// The limit that failed it is one that nobody chose.
pub fn built_in_limit(reason: Reason, settings: &LimitSettings) -> Option<&'static str> {
    const TIME: &str = "`--time 2s` raises this built-in limit";
    const MEMORY: &str = "`--memory 256MB` raises this built-in limit";
    match reason {
        Reason::Cpu if settings.time.is_none() => Some(TIME),
        Reason::Memory if settings.memory.is_none() => Some(MEMORY),
        Reason::Stack if settings.stack.or(settings.memory).is_none() => Some(MEMORY),
        _ => None,
    }
}
