"""Runs the overload scenarios, checks their targets, and draws the plot."""

import argparse
import json
import math
import sys
import time
import urllib.request
from collections.abc import Callable
from functools import partial
from statistics import mean, stdev

import grpc

from . import plot
from .comparison import compare
from .harness import (
    CPUS,
    ROOT,
    Report,
    Server,
    Verdicts,
    repeating,
    run_load,
    saltmilld,
)
from .memory import mixed_sizes

OUTPUT = ROOT / "build" / "overload"
# Leaves the generator a CPU, or what it used during a burst would count against the server.
APART = CPUS[:-1][:2] or CPUS
BURSTS = 8
LOGINS = ["verify weight=6", "wrong weight=2", "unknown", "hash"]


class Prober:
    """Asks for health and metrics as a kubelet and Prometheus would, on new connections."""

    SERVING = b"\x08\x01"  # A HealthCheckResponse.

    def __init__(self, server: Server) -> None:
        self.server = server
        self.seconds: list[float] = []

    def __call__(self) -> None:
        for ask in (self.is_healthy, self.has_metrics):
            start = time.monotonic()
            try:
                answered = ask()
            except (grpc.RpcError, OSError):
                answered = False
            self.seconds.append(time.monotonic() - start if answered else math.inf)

    def is_healthy(self) -> bool:
        with grpc.insecure_channel(self.server.target) as channel:
            check: grpc.UnaryUnaryMultiCallable[bytes, bytes]
            check = channel.unary_unary("/grpc.health.v1.Health/Check")
            return check(b"", timeout=1) == self.SERVING

    def has_metrics(self) -> bool:
        url = f"http://{self.server.addresses['metrics']}/metrics"
        with urllib.request.urlopen(url, timeout=1) as page:
            return b"saltmill_queue_depth" in page.read()


def recovery_seconds(report: Report) -> float:
    """From the burst's end to the end of the last step that loses a call, or that precedes the
    first whose median latency is within the p99 from before the burst."""
    before, _, after = report["stages"]
    end = after["start_seconds"]
    steps = [step for step in report["timeline"] if step["start_seconds"] >= end and step["sent"]]
    lossy = [s["start_seconds"] + s["seconds"] for s in steps if s["on_time"] < s["sent"]]
    normal = [s["start_seconds"] for s in steps if (s["p50_ms"] or math.inf) <= before["p99_ms"]]
    return float(max([*lossy, min(normal, default=math.inf)]) - end)


def burst(multiple: int, count: int, verdicts: Verdicts) -> Report:
    print(f"{count} bursts of {multiple} times capacity, with 1 s deadlines:", end=" ")
    print(f"a worker on each of {len(APART)} of the CPUs")
    stages = ["0.5x:2s", f"{multiple}x:5s", "0.5x:3s"]
    flags = ["--capacity-time=4s", "--interval=0.25"]
    # A shared machine's speed drifts, so each round measures capacity afresh.
    server = saltmilld(f"--workers={len(APART)}", cpus=APART)
    with server, repeating(prober := Prober(server), 1):
        rounds = [run_load(server, stages, LOGINS, flags) for _ in range(count)]
    bursts = [report["stages"][1] for report in rounds]
    capacity = mean(report["capacity_per_second"] for report in rounds)
    rate = mean(stage["on_time_per_second"] for stage in bursts)
    sent, timed_out, failed = (sum(s[k] for s in bursts) for k in ["sent", "timed_out", "failed"])
    shares = [r["stages"][1]["on_time_per_second"] / r["capacity_per_second"] for r in rounds]
    verdicts.check(
        rate >= 0.95 * capacity,
        f"{rate:.1f} on-time answers a second, {rate / capacity:.1%} of {capacity:.1f}, "
        f"with a standard error of {stdev(shares) / math.sqrt(count):.1%}",
        "95%",
    )
    verdicts.check(
        timed_out < 0.01 * sent and failed == 0,
        f"of {sent} calls, {timed_out} timed out and {failed} failed",
        "under 1%, the rest refused",
    )
    recovery = max(map(recovery_seconds, rounds))
    verdicts.check(recovery <= 2, f"normal latency after {recovery:.2f} s at worst", "2 s")
    slowest = max(prober.seconds)
    verdicts.check(
        slowest < 1,
        f"the slowest of {len(prober.seconds)} health and metrics probes: {slowest * 1000:.0f} ms",
        "all answered in 1 s",
    )
    return {"rounds": rounds}


def flood(verdicts: Verdicts) -> Report:
    print("High-priority logins at half of capacity, in a low-priority flood of 10 times capacity")
    calls = ["verify name=logins priority=high", "wrong name=flood priority=low weight=20"]
    with saltmilld() as server:
        report = run_load(server, ["10.5x:60s"], calls)
    logins = report["stages"][0]["calls"]["logins"]
    share = logins["on_time"] / logins["sent"]
    verdicts.check(
        share >= 0.999,
        f"{logins['on_time']} of {logins['sent']} succeeded ({share:.2%}), "
        f"p50 {logins['p50_ms']:.0f} ms, p99 {logins['p99_ms']:.0f} ms",
        "99.9%",
    )
    return report


def half(verdicts: Verdicts) -> Report:
    print("Half of capacity")
    with saltmilld() as server:
        report = run_load(server, ["0.5x:25s"], LOGINS)
        # The client's retry would hide a refusal, so the server is asked too.
        with urllib.request.urlopen(f"http://{server.addresses['metrics']}/metrics") as page:
            refusals = [line for line in page if line.startswith(b"saltmill_rejections_total")]
    total, refused = report["total"], sum(float(line.split()[-1]) for line in refusals)
    verdicts.check(
        total["on_time"] == total["sent"] and refused == 0,
        f"{total['on_time']} of {total['sent']} on time, {refused:.0f} attempts refused, "
        f"p50 {total['p50_ms']:.0f} ms, p99 {total['p99_ms']:.0f} ms",
        "none refused",
    )
    return report


def scenarios(bursts: int) -> dict[str, Callable[[Verdicts], Report]]:
    return {
        "half": half,
        "burst3": partial(burst, 3, bursts),
        "burst10": partial(burst, 10, bursts),
        "flood": flood,
        "sizes": mixed_sizes,
        "baseline": compare,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", choices=scenarios(BURSTS), help="by default, all")
    parser.add_argument("--bursts", type=int, default=BURSTS, help="more, on a noisy machine")
    arguments = parser.parse_args()
    if arguments.bursts < 2:
        parser.error("a standard error needs at least 2 bursts")
    known = scenarios(arguments.bursts)
    OUTPUT.mkdir(parents=True, exist_ok=True)
    verdicts = Verdicts()
    for name in arguments.scenarios or known:
        report = known[name](verdicts)
        (OUTPUT / f"{name}.json").write_text(json.dumps(report, indent=2))
        if name == "baseline":
            plot.draw(report["series"], report["title"], OUTPUT / "overload.png")
    print(f"Reports are in {OUTPUT.relative_to(ROOT)}")
    sys.exit(verdicts.missed)


if __name__ == "__main__":
    main()
