//! The small commands: identities, paths, completions and the man page.

use std::io::{BufRead, IsTerminal, Read, Write};

use clap::CommandFactory;

use crate::cli::{Cli, DisplayArgs, IdentityCommand};
use crate::{Result, files, play, print};

pub fn identity(command: IdentityCommand) -> Result {
    let config = play::config(DisplayArgs::default())?;
    let mut store = play::store()?;
    match command {
        IdentityCommand::Export { server, name } => {
            let server = play::server(server, &config)?;
            let name = name.or(config.name).or_else(|| store.preferred_name()).unwrap_or_else(play::login_name);
            print(tileduel_client::export_identity(&mut store, &server, &name)?)
        }
        IdentityCommand::Import { server, replace } => {
            let server = play::server(server, &config)?;
            if std::io::stdin().is_terminal() {
                print("Paste the line that \"tileduel identity export\" printed:")?;
            }
            let mut line = String::new();
            std::io::stdin().lock().take(4096).read_line(&mut line)?;
            let name = tileduel_client::import_identity(&mut store, &server, &line, replace)?;
            let quoted = name.replace('\'', r"'\''");
            print(format!("Imported. Play with: tileduel play {server} --name '{quoted}'"))
        }
    }
}

pub fn paths() -> Result {
    let paths = files::paths()?;
    print(format!("Config file:  {}", paths.config.display()))?;
    print(format!("Your data:    {}", paths.client_data.display()))?;
    print(format!("Server data:  {}", paths.server_data.display()))
}

pub fn completions(shell: clap_complete::Shell) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "tileduel", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

/// One page, with a section for each command.
pub fn man() -> Result {
    let mut cli = Cli::command().disable_help_subcommand(true);
    cli.build();
    let man = clap_mangen::Man::new(cli.clone());
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_description_section(&mut page)?;
    let with_flags = |command: &&clap::Command| {
        command
            .get_arguments()
            .any(|flag| flag.get_long().is_some() && !flag.is_global_set() && flag.get_id() != "help")
    };
    let of_admin =
        cli.find_subcommand("admin").into_iter().flat_map(|admin| admin.get_subcommands()).filter(with_flags);
    for command in [&cli].into_iter().chain(cli.get_subcommands()).chain(of_admin) {
        let title = command.get_bin_name().unwrap_or("tileduel").to_uppercase();
        let help = command.clone().term_width(72).render_help().to_string();
        let escaped = help.replace('\\', r"\e").replace('-', r"\-");
        writeln!(page, ".SH \"{title}\"\n.nf\n\\&{}\n.fi", escaped.trim_end().replace('\n', "\n\\&"))?;
    }
    writeln!(page, ".SH \"EXIT STATUS\"\n0 when done, 1 on a failure, and 2 for wrong usage.")?;
    Ok(std::io::stdout().write_all(&page)?)
}
