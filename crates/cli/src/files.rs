//! Reading and writing the user's files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Mutex;

use crate::failure::Failure;

const MOST_BYTES: u64 = 64 << 20;

/// Held while a file is half written, so that the process does not end just then.
pub static WRITING: Mutex<()> = Mutex::new(());

/// What to call a file in a message.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() }
}

/// A file, or standard input for `-`, in UTF-8 or in what its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    let bytes = read_bytes(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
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
        io::stdout().write_all(contents).and_then(|()| io::stdout().flush())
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
    let draft = path.with_file_name(format!(".oddsmith-{}.tmp", std::process::id()));
    let _writing = WRITING.lock();
    let mut file = File::create_new(&draft)?;
    let keep_permissions = match fs::metadata(path) {
        Ok(old) => file.set_permissions(old.permissions()),
        Err(_) => Ok(()),
    };
    let written = keep_permissions.and_then(|()| file.write_all(contents));
    drop(file);
    written.and_then(|()| fs::rename(&draft, path)).inspect_err(|_| drop(fs::remove_file(&draft)))
}
