"""The Ray backend, on real Ray nodes on loopback."""

import socket
from pathlib import Path

import psutil
import pytest
from support import all_gone, configure, matches, wait_until

from vgc_rl.agents.roster import Link
from vgc_rl.errors import UserError
from vgc_rl.rollout import ray_start
from vgc_rl.rollout.jobs import PlayJob
from vgc_rl.runtime.agent_names import find_agent
from vgc_rl.runtime.context import open_context

OWN_AGENT = "def first(view, choices, rng):\n    return choices[0]\n"


def answers(report):
    return [outcome.answers for outcome in report.outcomes]


def test_an_address_where_nothing_listens_is_refused_at_once():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="No Ray cluster answers"):
            ray_start.connect(f"127.0.0.1:{closed.getsockname()[1]}", 1, [])


def test_a_cluster_plays_the_same_battles_as_nodes_come_and_go(context, showdown, teams, caplog):
    Path("only_here.py").write_text(OWN_AGENT, encoding="utf-8")
    agents = {
        name: find_agent(context.config, context.dex, name, False)
        for name in ("latest", "only_here:first")
    }
    job = PlayJob(matches(teams, tuple(agents), 2), agents, 2, 5)
    quick = PlayJob(matches(teams, ("random", "random"), 2), {"random": "random"}, 2, 5)
    others = set(psutil.Process().children(recursive=True))
    configure(context, backend="ray")

    with open_context(context.config) as cluster:
        workers = cluster.dispatcher.workers
        Path("only_here.py").rename("only_here.gone")  # So that only Ray's copy can be found.
        reports = list(cluster.dispatcher.play([job, job]))
        assert answers(reports[0]) == answers(reports[1]) == answers(job.run(showdown, Link()))
        assert workers._share.cache_info().misses == 1

        import ray
        from ray._private.node import Node
        from ray._private.parameter import RayParams

        family = set(psutil.Process().children(recursive=True)) - others
        listening = [
            c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"
        ]
        assert listening and {ip.removeprefix("::ffff:") for ip in listening} == {"127.0.0.1"}
        assert not any("dashboard.py" in " ".join(process.cmdline()) for process in family)

        hold = ray.remote(num_cpus=1)(type("Hold", (), {"ready": lambda self: True})).remote()
        ray.get(hold.ready.remote())  # The head's one CPU is taken, so jobs must go elsewhere.
        address = ray.get_runtime_context().gcs_address
        node = Node(
            RayParams(gcs_address=address, num_cpus=1, num_gpus=0),
            shutdown_at_exit=False,
            spawn_reaper=False,
        )
        try:
            wait_until(lambda: workers.count == 2)
            expected = answers(cluster.dispatcher.start(quick)())
            raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
            lost = raylet.children(recursive=True)
            [simulator] = [process for process in lost if "worker.js" in str(process.cmdline())]
            simulator.suspend()
            idle = simulator.parent().num_threads()
            wait = cluster.dispatcher.start(quick)
            wait_until(lambda: simulator.parent().num_threads() > idle)  # The job's watchdog.
            for process in (raylet, *lost):
                process.kill()
        finally:
            node.kill_all_processes(check_alive=False)
        ray.kill(hold)
        assert answers(wait()) == expected
        assert workers.dropped_battles >= 2 and "Replacing a worker" in caplog.text
    wait_until(lambda: all_gone([*family, *lost]))
