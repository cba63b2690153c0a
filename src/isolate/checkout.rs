//! One version of the project, set up so that commands can run on it.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::copy::ProjectCopy;
use super::sandbox::{Layer, Sandbox};
use super::view::{self, View};
use super::{Isolation, Place, python};
use crate::base::text::decode;
use crate::base::unknown::Answer;
use crate::base::{disk, platform};
use crate::exec::{self, Output, Streams, TimeLimit};
use crate::state::ScratchDir;

pub struct Checkout<'a> {
    /// Where commands see the project. Only they see the view's version there; others use `read`.
    pub root: PathBuf,
    /// A folder for a tool's own cache, which is the same at its next run.
    pub cache: PathBuf,
    /// A folder for the reports that a tool writes, which is removed after the run.
    pub reports: PathBuf,
    view: View<'a>,
    sandbox: Sandbox,
    variables: Vec<(&'static str, OsString)>,
    temporary: Option<PathBuf>,
    // The copy is tidied while the scratch folder is still locked, so it has to be dropped first.
    copy: Option<ProjectCopy>,
    scratch: ScratchDir,
}

impl<'a> Checkout<'a> {
    /// With no isolation and nothing to replace, this is the project itself.
    pub fn new(view: View<'a>, isolation: Isolation, scratch: ScratchDir) -> io::Result<Self> {
        let needs_copy =
            isolation != Isolation::Overlay && (view.is_written_to || !view.is_as_on_disk());
        let mut checkout = Self {
            root: view.project.to_owned(),
            cache: scratch
                .kept()
                .join(if needs_copy { "cache-of-copy" } else { "cache" }),
            reports: scratch.for_run().join("reports"),
            sandbox: Sandbox::new(isolation, &scratch),
            variables: Vec::new(),
            temporary: None,
            copy: None,
            view,
            scratch,
        };
        fs::create_dir_all(&checkout.cache)?;
        fs::create_dir(&checkout.reports)?;
        checkout.sandbox.writable.push(checkout.reports.clone());
        if needs_copy {
            checkout.move_to_copy()?;
        }
        match isolation {
            Isolation::Overlay => checkout.add_layers()?,
            Isolation::Landlock | Isolation::Seatbelt => checkout.add_writable_folders()?,
            Isolation::None => {}
        }
        if checkout.place() != Place::default() {
            checkout.keep_packages_as_installed();
            checkout.avoid_build_servers();
        }
        Ok(checkout)
    }

    pub fn project(&self) -> &Path {
        self.view.project
    }

    pub fn place(&self) -> Place {
        Place {
            isolation: self.sandbox.isolation,
            is_copy: self.copy.is_some(),
        }
    }

    pub fn run(&self, mut command: Command, streams: Streams, limit: TimeLimit) -> Answer<Output> {
        command.envs(self.variables.iter().cloned());
        exec::run_in(&self.sandbox, command, streams, limit)
    }

    /// Fails if the disk that takes the command's writes is full.
    pub fn check_room(&self) -> io::Result<()> {
        const MARGIN_BYTES: usize = 256 << 10;
        fs::write(self.scratch.for_run().join("margin"), vec![1; MARGIN_BYTES])
    }

    /// The text of a file in this version, by its path from the root. Empty when there is none.
    pub fn read(&self, path: &str) -> String {
        if let Some(file) = self.view.replaced.iter().find(|file| file.path == path) {
            return decode(&file.bytes).into_owned();
        }
        if self.view.removed.iter().any(|removed| removed == path) {
            return String::new();
        }
        let content = disk::read_through_link(&self.view.project.join(path));
        content.text().unwrap_or_default().into_owned()
    }

    /// `text` without the names of folders that differ between checkouts.
    pub fn portable(&self, text: &str) -> String {
        let text = platform::without_folder(text, &self.root);
        let text = platform::without_folder(&text, self.view.project);
        let temporary = self.temporary.clone();
        platform::without_folder(&text, &disk::real(&temporary.unwrap_or_else(env::temp_dir)))
    }

    /// A file that `output` names in the project itself, although this copy has another version.
    /// The command then got past the copy, and its result says nothing about this version.
    pub fn bypassed_file(&self, output: &str) -> Option<&str> {
        self.copy.as_ref()?;
        let prefix = platform::with_slashes(&format!("{}/", self.view.project.display()));
        // The path of a copy may end in that of its project.
        let output = platform::with_slashes(&platform::without_folder(output, &self.root));
        let replaced = self.view.replaced.iter().map(|file| &file.path);
        let mut differing = replaced.chain(&self.view.removed);
        let named: Vec<_> = output.split(&prefix).skip(1).collect();
        differing
            .find(|path| named.iter().any(|rest| rest.starts_with(*path)))
            .map(String::as_str)
    }

    fn set(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.push((name, value.into()));
    }

    fn add_layers(&mut self) -> io::Result<()> {
        let (project, files) = (self.view.project, self.scratch.for_run().join("project"));
        fs::create_dir(&files)?;
        for file in &self.view.replaced {
            file.write(&files, view::modified(&project.join(&file.path)))?;
        }
        self.sandbox.removed = self
            .view
            .removed
            .iter()
            .map(|path| project.join(path))
            .collect();
        self.sandbox.layers.push(Layer {
            place: project.to_owned(),
            files,
            takes_writes: true,
        });
        // What is built from another version would look up to date for the files on disk.
        let keeps_builds = self.view.is_as_on_disk();
        for cache in self.view.caches {
            let kept = self.scratch.kept();
            if let Some(place) = cache.users_folder(&project.join(self.view.folder)) {
                self.sandbox.layers.push(Layer {
                    files: cache.layer(kept, &place)?,
                    place,
                    takes_writes: keeps_builds,
                });
            } else {
                let own = cache.own_folder(&self.cache, None, &self.scratch.for_run())?;
                self.set(cache.variable, own);
            }
        }
        if keeps_builds {
            self.sandbox.writable.push(self.cache.clone());
        } else {
            let files = self.scratch.for_run().join("cache");
            fs::create_dir(&files)?;
            self.sandbox.layers.push(Layer {
                place: self.cache.clone(),
                files,
                takes_writes: true,
            });
        }
        Ok(())
    }

    fn move_to_copy(&mut self) -> io::Result<()> {
        let is_confined = self.sandbox.isolation != Isolation::None;
        let copy = ProjectCopy::make(&self.view, self.scratch.for_copy(), is_confined)?;
        self.root = copy.root.clone();
        self.copy = Some(copy);
        self.sandbox.writable.push(self.root.clone());
        for cache in self.view.caches {
            let users = cache.users_folder(&self.view.project.join(self.view.folder));
            let own = cache.own_folder(&self.cache, users.as_deref(), &self.scratch.for_run())?;
            self.set(cache.variable, own);
        }
        // cargo's config may move the build's files to a folder that the project shares.
        self.set("CARGO_BUILD_BUILD_DIR", self.cache.join("CARGO_TARGET_DIR"));
        // The state's folder may itself be inside a repository.
        self.set("GIT_CEILING_DIRECTORIES", self.scratch.kept().to_owned());
        if let Some(folders) = python::import_path(&self.root, &self.view) {
            self.set("PYTHONPATH", folders);
        }
        Ok(())
    }

    fn add_writable_folders(&mut self) -> io::Result<()> {
        // The path of a socket has to be short, so this is not in the state's folder.
        let temporary = tempfile::Builder::new().prefix("stopgate-").tempdir()?;
        let folder = disk::real(&temporary.keep());
        self.temporary = Some(folder.clone());
        self.sandbox
            .writable
            .extend([self.cache.clone(), folder.clone()]);
        self.sandbox.leftovers.push(folder.clone());
        self.set("TMPDIR", folder);
        self.set("UV_CACHE_DIR", self.cache.join("uv"));
        Ok(())
    }

    /// These package managers would first install, which needs the network and would point the
    /// project's packages at a copy.
    fn keep_packages_as_installed(&mut self) {
        self.set("UV_NO_SYNC", "1");
        self.set("npm_config_verify_deps_before_run", "false");
        self.set("pnpm_config_verify_deps_before_run", "false");
    }

    /// A server of the user's would do the work outside isolation, on the files on disk. Isolation
    /// refuses the connection, and these settings keep the tools from failing over that.
    fn avoid_build_servers(&mut self) {
        let mut gradle = env::var_os("GRADLE_OPTS").unwrap_or_default();
        gradle.push(" -Dorg.gradle.daemon=false");
        gradle.push(" -Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process");
        self.set("GRADLE_OPTS", gradle);
        self.set("MSBUILDDISABLENODEREUSE", "1");
        self.set("DOTNET_CLI_USE_MSBUILD_SERVER", "0");
        self.set("UseSharedCompilation", "false");
        self.set("DISABLE_SPRING", "1");
    }
}

impl Drop for Checkout<'_> {
    fn drop(&mut self) {
        let _ = self.temporary.as_deref().map(disk::remove);
    }
}
