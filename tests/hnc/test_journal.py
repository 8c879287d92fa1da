"""The journal under kills, full disks and other foresters; and that nothing is written unseen."""

import re
import subprocess
from contextlib import closing

from harness.drafts import draft
from harness.facts import read_facts
from harness.http_relay import Exchange, HttpRelay
from harness.queries import changes
from harness.system import wait_until
from harness.workloads import start


def test_a_kill_at_any_write_leaves_a_change_that_can_be_reversed_or_finished(hnc, forester):
    acme, globex, web = hnc.names("acme", "globex", "web")
    hnc.namespace(acme)
    hnc.namespace(globex)
    hnc.subnamespace(web, acme)
    steps = draft(forester, f"cascade {globex} on", f"move {web} --parent {globex} --reanchor")
    before = read_facts(hnc, hnc.prefix)

    def kill_at(relay, write, lands):
        def kill(exchange):
            if lands:
                exchange.ask_server().read()
            command.kill()
            exchange.hang_up()

        relay.restore()
        real = {"path": r"fieldManager=|/subnamespaceanchors/", "dry_run": False}
        relay.inject(Exchange.forward, times=write, **real)
        relay.inject(kill, **real)
        command = start(forester, "apply", steps, "--yes")
        command.communicate()
        assert command.returncode == -9 and changes(forester)[-1]["outcome"] == "interrupted"
        return forester.run("tree").stderr

    with closing(HttpRelay(hnc)) as relay:
        forester.use(hnc, server=relay.url)
        for write, lands in [(0, False), *((write, True) for write in range(6))]:
            number = len(changes(forester)) + 1
            assert f"change {number} was interrupted" in kill_at(relay, write, lands)
            assert forester.json("undo", "--yes")["undoes"] == number
            wait_until(lambda: read_facts(hnc, hnc.prefix) == before, f"the undo after write {write}")
            assert forester.run("tree").stderr == ""
        way = re.search(r"to finish it: +(.*)", kill_at(relay, 3, True))[1]
        path = {"PATH": f"{forester.program.parent}:{forester.env['PATH']}"}
        subprocess.run(f"{way} --yes", shell=True, check=True, env=forester.environment(path), cwd=forester.home)
        assert hnc.get("SubnamespaceAnchor", web, globex) and forester.run("tree").stderr == ""
