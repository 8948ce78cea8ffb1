//! The manual page, made from the same descriptions as `--help`.

use std::io;

use clap::Command;
use clap_mangen::Man;

/// One page in roff: the program, and then a section for each command.
pub fn page(program: Command) -> String {
    render(program).expect("writing to memory cannot fail")
}

fn render(program: Command) -> io::Result<String> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let man = Man::new(program.clone());
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    man.render_extra_section(&mut page)?;
    let sections = program.get_subcommands().map(section).collect::<io::Result<String>>()?;
    Ok(String::from_utf8_lossy(&page).into_owned() + &sections)
}

fn section(command: &Command) -> io::Result<String> {
    if command.has_subcommands() {
        return command.get_subcommands().map(section).collect();
    }
    // The common options stand once, at the top.
    let own = command.clone().mut_args(|arg| {
        let is_common = arg.is_global_set() || arg.get_id() == "help";
        if is_common { arg.hide(true) } else { arg }
    });
    let man = Man::new(own);
    let mut text = Vec::new();
    man.render_synopsis_section(&mut text)?;
    man.render_description_section(&mut text)?;
    man.render_options_section(&mut text)?;
    let name = command.get_bin_name().unwrap_or_default().to_uppercase();
    Ok(format!(".SH \"{name}\"\n{}", String::from_utf8_lossy(&text).replace("\n.SH ", "\n.SS ")))
}
