use std::path::PathBuf;

use serde_json::json;

use super::{Context, release};
use crate::transfer::{self, ImportOptions, Imported};
use crate::{Result, shapes, trust};

/// Add the conversations in a .hop package; they stay out of the brief until released
#[derive(clap::Args)]
pub struct Args {
    #[arg(required_unless_present = "release")]
    package: Option<PathBuf>,
    /// Who sent it [default: whoever exported it]
    #[arg(long, value_name = "NAME")]
    from: Option<String>,
    /// Keep its text out of search and listings too
    #[arg(long)]
    quarantine: bool,
    /// Then release this conversation, as `srelay release` does
    #[arg(long, value_name = "ID")]
    release: Option<String>,
}

pub fn run(Args { package, from, quarantine, release }: Args, context: &Context) -> Result<()> {
    let root = context.root()?;
    // SessionRelay wants a package named with --release, even one that is long gone.
    let package = package.map(|file| context.cwd.join(file)).filter(|file| release.is_none() || file.exists());
    let options = ImportOptions { from, quarantine };
    let imported = package.map(|file| transfer::import(&context.places, &root, &file, &options)).transpose()?;
    let released = release.map(|id| trust::release(&root, &[id])).transpose()?;
    let count = released.as_ref().map_or(0, |it| it.released);
    context.out.print(
        || shapes::with(json!({ "ok": true, "released": count }), json!(imported.clone().unwrap_or_default())),
        || imported.iter().map(summary).chain(released.iter().map(release::summary)).collect::<Vec<_>>().join("\n"),
    );
    Ok(())
}

fn summary(&Imported { imported, updated, skipped, blocked, quarantined, .. }: &Imported) -> String {
    let mut lines = vec![format!("Imported {imported} conversation(s), updated {updated}, and had {skipped} already.")];
    lines.extend((blocked > 0).then(|| format!("Left out {blocked} ignored or forgotten conversation(s).")));
    let state = if quarantined > 0 { "The new text is in quarantine" } else { "The new text can be searched" };
    lines.extend((imported + updated > 0).then(|| format!("{state}; `srelay release` lets it into the brief.")));
    lines.join("\n")
}
