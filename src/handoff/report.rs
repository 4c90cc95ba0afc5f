//! A snapshot for people: as a Markdown table, or as one HTML page that needs nothing else.

use super::{FileRow, Ranked, Snapshot};

const PAGE: &str = include_str!("report.html");

fn file_name(row: &FileRow) -> String {
    row.group_count.map_or_else(|| row.path.clone(), |count| format!("{} ({count} files)", row.path))
}

fn number(count: Option<u64>) -> String {
    count.map(|count| count.to_string()).unwrap_or_default()
}

fn ranked_name(ranked: &Ranked) -> String {
    ranked.metric.map_or_else(|| ranked.path.clone(), |metric| format!("{} ({metric})", ranked.path))
}

pub fn table(snapshot: &Snapshot) -> String {
    if snapshot.files.is_empty() {
        return "No file has been read or changed in this conversation.".into();
    }
    let mut rows = vec![["File", "Role", "Category", "Lines", "Why"].map(str::to_owned)];
    rows.extend(snapshot.files.iter().map(|row| {
        [&file_name(row), &row.role, &row.category, &number(row.lines), &row.why].map(|cell| cell.replace('|', "\\|"))
    }));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default().min(60);
    let widths = [0, 1, 2, 3, 4].map(width);
    rows.insert(1, widths.map(|width| "-".repeat(width)));
    let mut lines = vec![snapshot.summary(), String::new()];
    for row in rows {
        lines
            .push(row.iter().zip(widths).fold("|".to_owned(), |line, (cell, width)| format!("{line} {cell:width$} |")));
    }
    lines.push(String::new());
    for (heading, list) in snapshot.heavyweights.lists().into_iter().filter(|(_, list)| !list.is_empty()) {
        lines.push(format!("{heading}: {}", list.iter().map(ranked_name).collect::<Vec<_>>().join(", ")));
    }
    lines.join("\n")
}

/// Controls that reorder text are replaced, or a `.js` could pass for a `.png`.
fn escaped(text: &str) -> String {
    let text = text.replace(|c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}'), "\u{FFFD}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn page(title: &str, snapshot: &Snapshot) -> String {
    let row = |row: &FileRow| {
        let [name, path, role, category, why] =
            [&file_name(row), &row.path, &row.role, &row.category, &row.why].map(|text| escaped(text));
        format!(
            "<tr data-category=\"{category}\"><td><code>{name}</code><td>{role}<td>{category}<td>{}<td>{why}\
             <td><button data-path=\"{path}\">Copy</button>\n",
            number(row.lines)
        )
    };
    let mut totals: Vec<_> = snapshot.category_totals.iter().collect();
    totals.sort_by_key(|(_, lines)| std::cmp::Reverse(**lines));
    let most = totals.first().map_or(1, |(_, lines)| (**lines).max(1));
    let bar = |(category, lines): &(&String, &u64)| {
        let category = escaped(category);
        format!(
            "<label><input type=\"checkbox\" value=\"{category}\" checked><span>{category}</span>\
             <meter value=\"{lines}\" max=\"{most}\"></meter><span>{lines}</span></label>\n"
        )
    };
    let list = |(heading, list): (&str, &[Ranked])| {
        let entries: String = list.iter().map(|it| format!("<li><code>{}</code>", escaped(&ranked_name(it)))).collect();
        format!(
            "<h3>{heading}</h3>{}\n",
            if list.is_empty() { "<p>None".into() } else { format!("<ol>{entries}</ol>") }
        )
    };
    // A slot is a comment, which no escaped text can hold.
    PAGE.replace("<!--title-->", &escaped(title))
        .replace("<!--summary-->", &escaped(&snapshot.summary()))
        .replace("<!--categories-->", &totals.iter().map(bar).collect::<String>())
        .replace("<!--heavyweights-->", &snapshot.heavyweights.lists().map(list).concat())
        .replace("<!--rows-->", &snapshot.files.iter().map(row).collect::<String>())
}
