//! The model parser and checker, and their messages. Text after a NUL is a setting, `name=value`.

#![no_main]

use oddsmith_lang::{check, sweep_values};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (source, setting) = text.split_once('\0').unwrap_or((&text, ""));
    let settings: Vec<(String, String)> = setting
        .split_once('=')
        .map(|(name, value)| (name.into(), value.into()))
        .into_iter()
        .collect();
    let mut diagnostics = match check(source, &settings) {
        Ok(checked) => checked.warnings,
        Err(errors) => {
            assert!(!errors.is_empty(), "a refusal gives no reason");
            errors
        }
    };
    diagnostics.extend(settings.iter().filter_map(|(_, value)| sweep_values(value).err()));
    for diagnostic in diagnostics {
        let shown = diagnostic.render(source, "model.odds", false);
        assert!(!shown.contains('\x1b'), "a message passes an escape on to the terminal");
    }
});
