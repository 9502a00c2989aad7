//! The servers that keep a program's runtime up between small inputs, and the commands that start them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Builder, Program, Target};
use crate::model::language::{Family, Language};
use crate::model::plan::Source;
use crate::os::WarmCommand;
use crate::store::write_atomically;

const FOR_NATIVE: &str = include_str!("fork_server.c");
const FOR_PYTHON: &str = include_str!("fork_server.py");
const FOR_JAVA: &str = include_str!("GraderWarmServer.java");
const JAVA_CLASS: &str = "GraderWarmServer";

#[derive(Clone, Copy)]
pub enum ServerKind {
    Native,
    Python,
    Java,
}

impl ServerKind {
    pub fn of(language: &Language) -> Option<Self> {
        if language.is_native() && matches!(language.family(), Some(Family::C | Family::Rust)) {
            Some(Self::Native)
        } else if language.is_built_in("python") || language.is_built_in("pypy") {
            Some(Self::Python)
        } else {
            language.is_built_in("java").then_some(Self::Java)
        }
    }

    /// What to build, for a server that needs building. Its source is put in the workspace, so
    /// that it is compiled and kept as any helper is.
    pub fn target(self, builder: &Builder) -> Option<Target> {
        let (name, code, flags) = match self {
            Self::Native => ("fork_server.c", FOR_NATIVE, &["-shared", "-fPIC"][..]),
            Self::Java => ("GraderWarmServer.java", FOR_JAVA, &[][..]),
            Self::Python => return None,
        };
        let path = builder.workspace.folder().join("warm").join(name);
        if std::fs::read(&path).ok().as_deref() != Some(code.as_bytes()) {
            write_atomically(&path, code.as_bytes()).ok()?;
        }
        let flags = Vec::from_iter(flags.iter().map(|&flag| flag.to_owned()));
        Some(Target::helper(&Source::File(path), &flags))
    }

    /// `args` start the program in the ordinary way, and `server` is what [`Self::target`] built.
    /// A command that the user has reshaped gets no server.
    pub fn command(
        self,
        program: &Program,
        args: &[OsString],
        server: Option<&Program>,
    ) -> Option<WarmCommand> {
        let built: Option<&PathBuf> = server.and_then(|server| server.readable.first());
        let (mut args, mut env) = (args.to_vec(), program.env.clone());
        match self {
            Self::Native => {
                // The list of preloaded libraries cannot hold a path with a space in it.
                env.push(("LD_LIBRARY_PATH", built?.parent()?.into()));
                env.push(("LD_PRELOAD", built?.file_name()?.into()));
                // Symbols are then looked up once, and not in each fork.
                env.push(("LD_BIND_NOW", "1".into()));
                for (_, options) in env.iter_mut().filter(|(name, _)| *name == "ASAN_OPTIONS") {
                    options.push(":verify_asan_link_order=0");
                }
            }
            Self::Python => {
                let is_as_built_in = program.run.template.last()? == "{entry}";
                let entry = args.pop().filter(|_| is_as_built_in)?;
                args.extend(["-c".into(), FOR_PYTHON.into(), entry]);
            }
            Self::Java => {
                let (class, classes) = (args.pop()?, args.pop()?);
                args.pop_if(|option| option == "-cp" && Path::new(&classes).is_dir())?;
                args.extend(["--add-opens=java.base/java.io=ALL-UNNAMED", "-cp"].map(Into::into));
                args.extend([built?.into(), JAVA_CLASS.into(), classes, class]);
            }
        }
        Some(WarmCommand {
            args,
            env,
            readable: Vec::from_iter(built.cloned()),
            forks: !matches!(self, Self::Java),
        })
    }
}
