//! Reading and writing the user's files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use same_file::Handle;

use crate::failure::Failure;
use crate::terminal;

const MOST_BYTES: u64 = 64 << 20;

/// Held while a file is half written, so that the process does not end just then.
pub static WRITING: Mutex<()> = Mutex::new(());

/// The files that the command will replace, and so must not read.
static OUTPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Each file that has been read, with when it had last been saved.
pub static INPUTS: Mutex<Vec<(PathBuf, Option<SystemTime>)>> = Mutex::new(Vec::new());

pub fn saved_at(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|found| found.modified()).ok()
}

/// Refuses outputs that would overwrite each other, and from now on refuses any of them as an input.
pub fn declare_outputs(paths: &[&Path]) -> Result<(), Failure> {
    let standard = Path::new("-");
    for (index, &path) in paths.iter().enumerate() {
        let file = identity(path, Handle::stdout);
        let same = |other: &&Path| {
            *other == path || file.is_some() && file == identity(other, Handle::stdout)
        };
        if paths[..index].iter().any(same) || path != standard && same(&standard) {
            let name = if path == standard { Path::new("standard output") } else { path };
            return Err(Failure::Usage(format!(
                "two outputs would go to {}; give each a file of its own",
                name.display()
            )));
        }
    }
    let files = paths.iter().filter(|&&path| path != standard).map(PathBuf::from);
    *OUTPUTS.lock().unwrap_or_else(PoisonError::into_inner) = files.collect();
    Ok(())
}

fn refuse_an_output(input: &Path) -> Result<(), Failure> {
    let outputs = OUTPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    let is_input = |output: &&PathBuf| {
        identity(output, Handle::stdout)
            .is_some_and(|file| identity(input, Handle::stdin) == Some(file))
    };
    outputs.iter().find(is_input).map_or(Ok(()), |output| {
        Err(Failure::Usage(format!("{} is an input; write to another file", output.display())))
    })
}

/// What is the same for all names of one file. `standard` gives it for `-`.
fn identity(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    if path == Path::new("-") {
        return standard().ok();
    }
    // Opening a named pipe would wait for its other end.
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// What to call a file in a message.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() }
}

/// A file, or standard input for `-`, in UTF-8 or in what its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    decode(&read_bytes(path)?, path)
}

pub fn decode(bytes: &[u8], path: &Path) -> Result<String, Failure> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = text.lines().position(|line| line.contains('\u{fffd}')).unwrap_or(0) + 1;
        let name = name(path);
        return Err(Failure::Usage(format!(
            "line {line} of {name} is not UTF-8 text; save it as UTF-8"
        )));
    }
    Ok(text.into_owned())
}

/// A file, or standard input for `-`.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    refuse_an_output(path)?;
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).push((path.into(), saved_at(path)));
    let mut bytes = Vec::new();
    let read = match path == Path::new("-") {
        true => io::stdin().take(MOST_BYTES + 1).read_to_end(&mut bytes),
        false => {
            File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
        }
    };
    read.map_err(|error| Failure::Usage(format!("cannot read {}: {error}", name(path))))?;
    if bytes.len() as u64 > MOST_BYTES {
        let most = MOST_BYTES >> 20;
        return Err(Failure::Limit(format!("{} is larger than the {most} MB allowed", name(path))));
    }
    Ok(bytes)
}

/// Writes a file whole or not at all. `-` is standard output.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Failure> {
    let contents = contents.as_ref();
    let written = if path == Path::new("-") {
        let mut stdout = terminal::stdout();
        stdout.write_all(contents).and_then(|()| stdout.flush())
    } else if path.exists() && !path.is_file() {
        // A pipe or a device cannot be replaced.
        fs::write(path, contents)
    } else {
        replace(&fs::canonicalize(path).unwrap_or_else(|_| path.into()), contents)
    };
    written.map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
        _ if path == Path::new("-") => Failure::Usage(format!("cannot write the output: {error}")),
        _ => Failure::Usage(format!("cannot write {}: {error}", path.display())),
    })
}

fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".oddsmith-");
    let _writing = WRITING.lock();
    // `File::create_new` gives the usual permissions, where the default would be private ones.
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut draft = builder.make_in(folder, |draft| File::create_new(draft))?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(contents)?;
    draft.persist(path)?;
    Ok(())
}
