//! The page's files, as they are in `page/`: there is no build step, so `cargo install` needs no Node.

pub const PAGE: &str = include_str!("page/index.html");

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$((concat!("/", $name), include_str!(concat!("page/", $name)))),*] };
}

#[rustfmt::skip]
const FILES: &[(&str, &str)] = files![
    "icon.svg", "theme.css", "shell.css", "views.css", "panel.css",
    "main.js", "api.js", "dom.js", "route.js", "settings.js", "i18n.js", "en.js", "zh.js", "widgets.js", "projects.js",
    "shell.js", "brief.js", "items.js", "timeline.js", "chart.js", "search.js", "hit.js", "synthesis.js",
    "panel.js", "conversation.js", "transcript.js", "message.js", "handoff.js", "snapshot.js",
];

/// The content type and text of the file at a URL's path.
pub fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let (_, text) = FILES.iter().find(|(name, _)| *name == path)?;
    let kind = match path.rsplit_once('.')?.1 {
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    Some((kind, text))
}
