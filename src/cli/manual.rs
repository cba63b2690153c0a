//! `stopgate completions` and `stopgate man`, both made from the command line's own definition.

use anyhow::Result;
use clap::CommandFactory;

use super::Cli;
use super::output::print_exactly;

pub fn completions(shell: clap_complete::Shell) {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "stopgate", &mut script);
    print_exactly(&String::from_utf8_lossy(&script));
}

/// One page, with a section for each command.
pub fn man() -> Result<()> {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let mut page = Vec::new();
    let whole = clap_mangen::Man::new(cli.clone());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_options_section(&mut page)?;
    whole.render_extra_section(&mut page)?;
    let mut text = String::from_utf8(page)?.replace(".SH EXTRA", ".SH EXAMPLES\n.nf") + ".fi\n";
    for command in cli.get_subcommands() {
        let (part, mut section) = (clap_mangen::Man::new(command.clone()), Vec::new());
        part.render_description_section(&mut section)?;
        part.render_options_section(&mut section)?;
        let heading = format!(".SH \"STOPGATE {}\"", command.get_name().to_uppercase());
        text += &String::from_utf8(section)?
            .replace(".SH DESCRIPTION", &heading)
            .replace(".SH OPTIONS\n", "");
    }
    print_exactly(&text);
    Ok(())
}
