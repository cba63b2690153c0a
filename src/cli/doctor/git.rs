//! Whether commits are reviewed.

use super::Doctor;
use crate::base::disk;
use crate::change::gate_files::HOOK_MANAGERS;
use crate::git::Repo;
use crate::install;
use crate::install::git_hook::{GitHook, GitHooks, State};

const INSTALL: &str = "stopgate install --git";

impl Doctor<'_> {
    pub(super) fn git(&mut self) {
        let hooks = match Repo::around(self.root).map(|repo| GitHooks::of(&repo)) {
            Some(Ok(hooks)) => hooks,
            Some(Err(error)) => {
                return self.fault(
                    "git fails in this repository, so most changes cannot be reviewed",
                    &format!("{error:#}"),
                );
            }
            None => return,
        };
        let installed = hooks
            .hooks
            .iter()
            .filter(|hook| self.git_hook(hook))
            .count();
        if installed > 0 {
            self.hook_conflicts(&hooks, installed);
        } else if let Some(hook) = hooks.bypassed() {
            self.fault(
                &format!(
                    "git: `core.hooksPath` keeps {} from running",
                    disk::relative(&hook.path, self.root)
                ),
                &format!("run `{INSTALL}` again, or `stopgate uninstall --git`"),
            );
        }
        for name in HOOK_MANAGERS {
            let content = disk::read(&self.root.join(name));
            let names_it = |line: &str| {
                line.split('#')
                    .next()
                    .is_some_and(|code| code.contains("stopgate"))
            };
            if !content
                .text()
                .is_some_and(|text| text.lines().any(names_it))
            {
                continue;
            }
            self.installations += 1;
            if hooks.folder.join("pre-commit").exists() {
                self.fine(&format!("git: named in {name}"));
            } else {
                self.fault(
                    &format!("git: named in {name}, but git has no pre-commit hook"),
                    "have that hook manager install its hooks",
                );
            }
        }
    }

    /// Reports on one git hook, and returns whether it is installed.
    fn git_hook(&mut self, hook: &GitHook) -> bool {
        let name = disk::relative(&hook.path, self.root);
        match hook.state() {
            Ok(State::Absent) | Err(_) => return false,
            Ok(State::Installed(place)) => {
                let programs: Vec<_> = ["stopgate".to_owned()].into_iter().chain(place).collect();
                self.installation(&format!("git: the hook {name}"), &programs, INSTALL);
            }
        }
        if !install::is_executable(&hook.path) {
            self.fault(
                "git skips that hook, since it is not executable",
                &format!("run `chmod +x {name}`"),
            );
        }
        true
    }

    fn hook_conflicts(&mut self, hooks: &GitHooks, installed: usize) {
        if installed < hooks.hooks.len() {
            self.note(&format!(
                "git: commits or merge commits have no hook; `{INSTALL}` adds it"
            ));
        }
        if let Some((manager, file)) = hooks.manager() {
            self.fault(
                &format!("git: the next run of {manager} erases that hook"),
                &format!("have {file} run `stopgate check --staged`"),
            );
        }
        if hooks.is_global {
            self.note("git: `core.hooksPath` may give that hook to other repositories too");
        }
    }
}
