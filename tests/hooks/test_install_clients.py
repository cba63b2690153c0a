"""Installing for Pi and OpenCode, which take a plugin, and for Droid and Cursor."""

import json
import os

import pytest
from driver import Project

FILES = {
    "pi": ".pi/extensions/stopgate.js",
    "opencode": ".opencode/plugins/stopgate.js",
    "droid": ".factory/settings.json",
    "cursor": ".cursor/hooks.json",
}
PLUGINS = ["pi", "opencode"]
USERS_HOOK = json.dumps({"Stop": [{"hooks": [{"command": "make lint"}]}]}, indent=2)


@pytest.mark.parametrize("scope", ["", "--project", "--user"])
@pytest.mark.parametrize("client", FILES)
def test_each_scope_is_live_and_leaves_nothing_behind(client, scope):
    project, options = Project(), f"--agent {client} {scope}"
    assert "Installed in" in project.sh(f"stopgate install {options}")
    assert "already" in project.sh(f"stopgate install {options}")
    assert (FILES[client] in project.sh("git status -uall --short")) == (scope == "--project")
    assert "that hook blocks a faulty turn" in project.sh("stopgate doctor --run")
    assert "Removed" in project.sh(f"stopgate uninstall {options}")
    assert project.sh("git status --short --ignored") == ""
    assert "stopgate" not in project.sh("cat .git/info/exclude")
    assert "not installed" in project.sh(f"stopgate uninstall {options}")


@pytest.mark.parametrize("is_changed_copy", [False, True])
@pytest.mark.parametrize("client", PLUGINS)
def test_a_plugin_file_of_the_users_is_left_alone(client, is_changed_copy):
    project, file = Project(), FILES[client]
    if is_changed_copy:
        project.sh(f"stopgate install --agent {client}")
    project.sh(f"mkdir -p {os.path.dirname(file)}; echo '// Mine' >> {file}; cp {file} ../copy")
    for command in ["install", "uninstall"]:
        done = project.run(f"stopgate {command} --agent {client}")
        assert done.returncode == 2 and "left as it is" in done.stderr
        project.sh(f"cmp {file} ../copy")


def test_a_plugin_is_still_stopgates_with_other_line_endings():
    project = Project(setup="stopgate install --project --agent pi")
    project.sh(f"sed -i 's/$/\\r/' {FILES['pi']}")
    assert "Removed" in project.sh("stopgate uninstall --project --agent pi")


def test_a_personal_plugin_becomes_the_teams():
    project = Project(setup="stopgate install --agent pi")
    project.sh("stopgate install --project --agent pi")
    assert ".pi" in project.sh("git status --short")


@pytest.mark.parametrize("file", [*FILES.values(), ".factory/hooks.json"])
def test_removing_the_hooks_is_told(file):
    project = Project({".factory/hooks.json": "{}"} if file == ".factory/hooks.json" else {})
    for client in FILES:
        project.sh(f"stopgate install --project --agent {client}")
    assert "hooks were removed" in project.agent().play(f"rm {file}").text


@pytest.mark.parametrize("name", ["hooks.json", "hooks/hooks.json"])
def test_droids_hooks_go_into_the_file_that_it_reads(name):
    project = Project({f".factory/{name}": USERS_HOOK})
    assert name in project.sh("stopgate install --agent droid")
    assert "that hook blocks" in project.sh("stopgate doctor --run")
    project.sh("stopgate uninstall --agent droid")
    assert project.sh("git status --short --ignored") == ""


def test_droids_hooks_are_found_dead_and_removed_once_another_file_overrides_them():
    project = Project(setup="stopgate install --agent droid")
    project.write(".factory/hooks.json", USERS_HOOK)
    assert project.run("stopgate doctor").returncode == 1
    project.sh("stopgate install --agent droid; stopgate uninstall --agent droid")
    assert project.sh("ls .factory") == "hooks.json\n"
    assert "stopgate" not in project.sh("cat .factory/hooks.json .git/info/exclude")


def test_doctor_finds_that_droid_has_its_hooks_switched_off():
    project = Project({".factory/hooks.json": '{"hooksDisabled": true}'})
    project.sh("stopgate install --agent droid")
    done = project.run("stopgate doctor")
    assert done.returncode == 1 and "hooksDisabled" in done.stdout
