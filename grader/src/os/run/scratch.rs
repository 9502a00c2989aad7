//! A program's working folder. It is reused, and emptied only when a run has left something.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::line_ends;
use crate::base::streams::Captured;
use crate::os::{Provided, remove, system};

const MOST_ENTRIES: usize = 4096;

pub struct Scratch {
    path: PathBuf,
    /// The link to the input, and its identity. Where the system allows, the link stays from run to
    /// run.
    input_link: Option<(Link, u64)>,
    is_clean: bool,
}

#[derive(PartialEq)]
pub struct Link {
    pub name: OsString,
    pub target: PathBuf,
}

#[derive(Default)]
pub struct Survey {
    /// The regular files at the top.
    pub files: Vec<OsString>,
    /// `u64::MAX` when there are too many entries, or some are hidden.
    pub bytes: u64,
    entries: usize,
    has_link: bool,
}

impl Scratch {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            input_link: None,
            is_clean: false,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Leaves the folder empty, but for a link to the input.
    pub fn reset(&mut self, link: Option<Link>) -> io::Result<()> {
        let last_link = self.input_link.as_ref().map(|(link, _)| link);
        if !std::mem::take(&mut self.is_clean) || last_link != link.as_ref() {
            // The folder itself stays, because Landlock rules hold on to its inode.
            fs::create_dir_all(&self.path)?;
            for entry in fs::read_dir(&self.path)? {
                remove(&entry?.path())?;
            }
            self.input_link = None;
            if let Some(link) = link {
                let identity = system::link(&link.target, &self.path.join(&link.name))?;
                self.input_link = Some((link, identity));
            }
        }
        Ok(())
    }

    /// Returns the file's size.
    pub fn provide(&self, file: &Provided) -> io::Result<u64> {
        let place = self.path.join(&file.place);
        let Some(content) = file.content else {
            return fs::create_dir_all(place).map(|()| 0);
        };
        fs::create_dir_all(place.parent().unwrap_or(&place))?;
        io::copy(&mut content.open()?, &mut fs::File::create_new(&place)?)
    }

    pub fn take_file(&self, name: &str) -> io::Result<Option<Captured>> {
        let path = self.path.join(name);
        // The program could have left a pipe or a link in its place.
        if !path.symlink_metadata().is_ok_and(|file| file.is_file()) {
            return Ok(None);
        }
        system::make_readable(&path)?;
        let file = Captured::adopt(&path, self.spill_folder())?;
        match system::WRITES_CRLF {
            true => line_ends::of_file(&file).map(Some),
            false => Ok(Some(file)),
        }
    }

    /// Where large outputs go, out of the program's reach.
    pub fn spill_folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// An error is the grader's own, such as a lack of descriptors.
    pub fn survey(&self) -> io::Result<Survey> {
        use io::ErrorKind::{
            InvalidFilename, NotADirectory, NotFound, PermissionDenied, QuotaExceeded,
        };
        let (mut survey, mut folders) = (Survey::default(), vec![self.path.clone()]);
        while let Some(folder) = folders.pop() {
            match self.visit(&folder, &mut survey, &mut folders) {
                Ok(()) => {}
                // A running program may remove a file between two looks at it.
                Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {}
                Err(error)
                    if matches!(
                        error.kind(),
                        QuotaExceeded | PermissionDenied | InvalidFilename
                    ) =>
                {
                    return Ok(Survey {
                        bytes: u64::MAX,
                        ..survey
                    });
                }
                Err(error) => return Err(error),
            }
        }
        Ok(survey)
    }

    /// Surveys after a run, and so learns whether the next one needs a clean-up.
    pub fn final_survey(&mut self) -> io::Result<Survey> {
        let survey = self.survey()?;
        self.is_clean = survey.entries == 0
            && survey.bytes == 0
            && survey.has_link == self.input_link.is_some()
            && (system::LINKS_LAST || !survey.has_link);
        Ok(survey)
    }

    fn visit(
        &self,
        folder: &Path,
        survey: &mut Survey,
        unvisited: &mut Vec<PathBuf>,
    ) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (kind, is_top) = (entry.file_type()?, folder == self.path);
            if is_top
                && (self.input_link.as_ref()).is_some_and(|(link, id)| {
                    link.name == entry.file_name() && system::is_link(&entry, *id)
                })
            {
                survey.has_link = true;
                continue;
            }
            survey.entries += 1;
            if survey.entries > MOST_ENTRIES {
                return Err(io::ErrorKind::QuotaExceeded.into());
            }
            if kind.is_dir() {
                unvisited.push(entry.path());
                continue;
            }
            // On NTFS, a folder's listing does not follow the length of a file that is open.
            if let Ok(metadata) = (entry.path().symlink_metadata()).or_else(|_| entry.metadata()) {
                survey.bytes = survey.bytes.saturating_add(metadata.len());
                survey
                    .files
                    .extend((is_top && kind.is_file()).then(|| entry.file_name()));
            }
        }
        Ok(())
    }
}
