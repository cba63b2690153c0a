"""After `install --checks` alone, each tool spares an old fault and blocks a new one, isolated."""

import glob

import pytest
from cases import CASES, JAVA_SUM
from driver import is_silent
from projects import TOOLS, Layout, build, link_packages, one_check, switch_on, use_node
from verdicts import blames_nothing_old, checks_of_last_turn, contents, fixes, is_unchanged

CONDA = f"{TOOLS}/conda"


def project_of(case, config=None):
    def install(p):
        use_node(p)
        link_packages(p, ".", *case.packages)
        p.env["PATH"] += f":{CONDA}/bin:{CONDA}/lib/dotnet:{TOOLS}/py/bin"
        p.env.update(CONDA_PREFIX=CONDA, DOTNET_ROOT=f"{CONDA}/lib/dotnet")
        p.env.update(JAVA_HOME=f"{CONDA}/lib/jvm", DOTNET_SYSTEM_GLOBALIZATION_INVARIANT="1")
        p.env["JAVA_TOOL_OPTIONS"] = f"-Duser.home={p.home} -XX:TieredStopAtLevel=1"
        p.sh(case.setup)

    return build(Layout(case.files, install, name="my shop"), config=config)


@pytest.mark.parametrize("name", CASES)
def test_only_the_new_fault_blocks(name):
    case = CASES[name]
    p = project_of(case)
    switch_on(p)
    path, old, harmless, faulty = case.edits
    agent = p.agent()
    agent.edit(path, old, harmless)
    is_silent(agent.stop())
    assert case.tool in checks_of_last_turn(p)

    agent.prompt()
    agent.edit(path, harmless, faulty)
    before = contents(p)
    reply = agent.stop()
    print(reply.text)
    blames_nothing_old(reply)
    for text in [f"[{case.tool}]", *case.names]:
        assert text in reply.text, reply.text
    is_unchanged(p, before)
    if "no longer is" in reply.text:
        agent.bash(fixes(reply)[0])
        is_silent(agent.stop())


def test_a_check_of_the_config_that_is_a_known_runner_gives_results_by_test():
    case = CASES["rspec"]
    p = project_of(case, one_check("rspec"))
    switch_on(p)
    agent = p.agent()
    agent.edit(case.edits[0], case.edits[1], case.edits[3])
    reply = agent.stop()
    blames_nothing_old(reply)
    assert "adds the prices" in reply.text


def java_processes(p):
    found = set()
    for file in glob.glob("/proc/[0-9]*/environ"):
        try:
            with open(file) as variables, open(file.replace("environ", "comm")) as program:
                if f"HOME={p.home}\0" in variables.read() and program.read() == "java\n":
                    found.add(file)
        except OSError:
            continue
    return found


def test_the_users_gradle_daemon_does_no_isolated_work_and_no_other_stays():
    p = project_of(CASES["gradle-test"])
    switch_on(p)
    try:
        p.run("gradle --offline --daemon check", timeout=600)
        daemons = java_processes(p)
        assert daemons
        agent = p.agent()
        agent.edit(JAVA_SUM[0], JAVA_SUM[1], JAVA_SUM[3])
        before = contents(p)
        reply = agent.stop()
        blames_nothing_old(reply)
        assert "addsThePrices" in reply.text
        is_unchanged(p, before)
        assert java_processes(p) <= daemons
    finally:
        p.run("gradle --stop")
