//! A program in C or C++, such as GCC or a checker, gets its arguments in the code page of the user's
//! language, which may lack a path's letters. Most disks keep a second name in ASCII for each file.

use std::ffi::{OsStr, OsString};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use windows_sys::Win32::Storage::FileSystem::{GetLongPathNameW, GetShortPathNameW};

const LONGEST_PATH: usize = 32_768;

/// An argument that ends in a path from a drive, such as `-IC:\lib`, in ASCII as far as it can be.
pub fn ascii_argument(argument: &OsStr) -> OsString {
    let text = argument.to_str().filter(|text| !text.is_ascii());
    let parts = text.and_then(|text| text.split_at_checked(text.find(':')?.checked_sub(1)?));
    let Some((flag, path)) = parts.filter(|(_, path)| Path::new(path).is_absolute()) else {
        return argument.to_owned();
    };
    let mut short = PathBuf::new();
    for part in Path::new(path).components() {
        short.push(part);
        if !part.as_os_str().is_ascii() {
            let name = converted(&short, GetShortPathNameW);
            short.set_file_name(name.file_name().unwrap_or(part.as_os_str()));
        }
    }
    OsString::from_iter([flag.as_ref(), short.as_os_str()])
}

/// Undoes [`ascii_argument`], for a path that a program in C or C++ has written.
pub fn long_path(path: PathBuf) -> PathBuf {
    match path.as_os_str().as_encoded_bytes().contains(&b'~') {
        true => converted(&path, GetLongPathNameW),
        false => path,
    }
}

/// A path that does not exist stays as it is.
fn converted(
    path: &Path,
    call: unsafe extern "system" fn(*const u16, *mut u16, u32) -> u32,
) -> PathBuf {
    let given = Vec::from_iter(path.as_os_str().encode_wide().chain([0]));
    let mut result = vec![0; LONGEST_PATH];
    // SAFETY: both calls take a name that ends in a zero, and a buffer with its length.
    match unsafe { call(given.as_ptr(), result.as_mut_ptr(), LONGEST_PATH as u32) } as usize {
        length @ 1..LONGEST_PATH => OsString::from_wide(&result[..length]).into(),
        _ => path.to_owned(),
    }
}
