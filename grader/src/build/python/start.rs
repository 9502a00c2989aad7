//! The file that a Python program starts from, where its own will not do.

use std::path::Path;

use super::Site;
use crate::build::recipe::Recipe;
use crate::build::sources::SourceFile;
use crate::model::plan::Source;

const STARTER: &str = "__start__.py";
/// `-m` would need the folder above, which a confined program cannot read.
const STARTER_CODE: &str = "import runpy, sys, types
sys.modules['_program'] = package = types.ModuleType('_program')
package.__path__ = [sys.path[0]]
package.__file__ = sys.path[0] + '/__init__.py'
package.__package__ = '_program'
exec(compile(open(package.__file__, 'rb').read(), package.__file__, 'exec'), vars(package))
runpy.run_module('_program.__main__', run_name='__main__', alter_sys=True)
";

impl Recipe<'_> {
    /// A solution called `heapq.py` must not stand in for that module, so its copy gets a name that
    /// nothing can import.
    pub(in crate::build) fn avoid_module_names(&mut self) {
        let entry = self.entry();
        let is_module = |site: &Site| site.has(&entry.with_extension("").to_string_lossy());
        let is_one_file = self.files.len() == 1 || matches!(self.source, Source::File(_));
        if is_one_file
            && !self.runs_in_place()
            && self.files[0].place == entry
            && self.toolchain.site.as_ref().is_some_and(is_module)
        {
            self.files[0].place.set_extension("copy.py");
            self.start = Some(self.files[0].place.clone());
        }
    }

    /// A folder with `__init__.py` and `__main__.py` is run as a package, so that relative imports work.
    pub(in crate::build) fn start_as_package(&mut self) {
        let has_init = (self.files.iter()).any(|file| file.place == Path::new("__init__.py"));
        if has_init && self.toolchain.site.is_some() && self.entry() == Path::new("__main__.py") {
            self.start = Some(STARTER.into());
            self.files.push(SourceFile {
                place: STARTER.into(),
                content: STARTER_CODE.into(),
            });
        }
    }
}
