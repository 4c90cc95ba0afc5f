//! Where this machine keeps things. The environment is read here and nowhere else in the core.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Places {
    pub home: PathBuf,
    pub temp: PathBuf,
    /// Stands in for the process's environment, so that tests can run side by side.
    variables: Option<HashMap<String, OsString>>,
}

impl Places {
    pub fn from_env() -> Self {
        Self { home: env::home_dir().unwrap_or_default(), temp: env::temp_dir(), variables: None }
    }

    /// For work on another thread, which must not read the environment while JavaScript changes it.
    pub fn snapshot() -> Self {
        let upper_on_windows = |name: String| if cfg!(windows) { name.to_uppercase() } else { name };
        let variables =
            env::vars_os().filter_map(|(name, value)| Some((upper_on_windows(name.into_string().ok()?), value)));
        Self { variables: Some(variables.collect()), ..Self::from_env() }
    }

    /// These places, as a [`Self::snapshot`] if they still read the environment.
    pub fn frozen(&self) -> Self {
        if self.variables.is_some() { self.clone() } else { Self::snapshot() }
    }

    /// A machine with this home, a temp folder inside it, and no variables.
    pub fn under(home: &Path) -> Self {
        Self { home: home.to_owned(), temp: home.join("tmp"), variables: Some(HashMap::new()) }
    }

    pub fn with_variable(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.get_or_insert_default().insert(name.to_owned(), value.into());
        self
    }

    /// The path in an environment variable, unless that is unset or blank.
    pub fn variable(&self, name: &str) -> Option<PathBuf> {
        let value = self.variables.as_ref().map_or_else(|| env::var_os(name), |set| set.get(name).cloned())?;
        (!value.to_string_lossy().trim().is_empty()).then(|| value.into())
    }

    pub fn variable_or_home(&self, name: &str, folder: &str) -> PathBuf {
        self.variable(name).unwrap_or_else(|| self.home.join(folder))
    }

    /// Where desktop applications with these names may keep their data. Every system's place is given, since a home
    /// can be shared between systems.
    pub fn application_folders(&self, names: &[&str]) -> Vec<PathBuf> {
        let bases = [
            self.variable("APPDATA").unwrap_or_else(|| self.home.join("AppData").join("Roaming")),
            self.home.join("Library").join("Application Support"),
            self.variable_or_home("XDG_CONFIG_HOME", ".config"),
        ];
        bases.iter().filter(|base| base.is_dir()).flat_map(|base| names.iter().map(|name| base.join(name))).collect()
    }

    pub fn claude_home(&self) -> PathBuf {
        self.variable_or_home("CLAUDE_CONFIG_DIR", ".claude")
    }

    pub fn codex_home(&self) -> PathBuf {
        self.variable_or_home("CODEX_HOME", ".codex")
    }

    pub fn dsh_home(&self) -> PathBuf {
        self.variable_or_home("DSH_HOME", ".dsh")
    }

    pub fn dsh_sessions(&self) -> PathBuf {
        self.variable("DSH_SESSIONS_DIR").unwrap_or_else(|| self.dsh_home().join("sessions"))
    }

    /// Holds SessionRelay's list of projects, and all that we keep for the user and not for a project.
    pub fn registry(&self) -> PathBuf {
        self.variable_or_home("SRELAY_REGISTRY_DIR", ".sessionrelay-registry")
    }
}
