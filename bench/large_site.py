"""Slow attacks at a simulated site of 10,000 hosts, and at the same site with 100 of them."""

import json
import random
import subprocess
import tempfile
from pathlib import Path

from experiments.program import command

HOSTS, FEW, FLOWS, SECONDS = 10_000, 100, 4_000_000, 4 * 3600
START = 1_767_225_600
FIELDS = "ts id.orig_h id.orig_p id.resp_h id.resp_p proto duration orig_bytes resp_bytes"
FIELDS += " conn_state history orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes"
PROBE = "tcp 0 0 0 S0 S 1 60 0 0"
Row = tuple[float, int, str]  # The time, the host, and the line from the target on.


def address(host: int) -> str:
    return f"10.20.{host // 200}.{host % 200 + 10}"


def exchange(seconds: float, sent: int, received: int) -> str:
    out, back = 6 + sent // 1400, 5 + received // 1400
    sizes = f"{out} {sent + 52 * out} {back} {received + 52 * back}"
    return f"tcp {seconds:.3f} {sent} {received} SF ShADadFf {sizes}"


def attacks() -> list[Row]:
    """Four kinds at three paces, each from a host of its own."""
    rows = []
    for host in range(12):
        for step, time in enumerate(range(900 + host, SECONDS, (20, 90, 300)[host % 3])):
            kinds = (
                f"10.{30 + host}.{step // 200}.{step % 200 + 1} 445 {PROBE}",
                f"10.21.0.{host} {1 + step * 13} {PROBE}",
                f"203.0.113.{host} 4444 {exchange(0.25, 320, 150)}",
                f"10.21.1.{host} 22 {exchange(3.5, 1250, 1750)}",
            )
            rows.append((float(time), host, kinds[host // 3]))
    return rows


def browsing(draw: random.Random, minute: int) -> list[Row]:
    """Half of the visits go to a host's own few servers, and half to any of very many."""
    rows = []
    for _ in range(FLOWS * 60 // SECONDS):
        host = draw.randrange(HOSTS)
        own = draw.random() < 0.5
        server = (host * 31 + draw.randrange(10)) % 5000 if own else int(100_000 ** draw.random())
        sizes = int(draw.lognormvariate(7, 0.8)), int(draw.lognormvariate(9.2, 1.3))
        target = f"100.{64 + server // 62_500}.{server // 250 % 250}.{server % 250 + 1}"
        line = f"{target} 443 {exchange(draw.expovariate(0.4), *sizes)}"
        rows.append((60 * (minute + draw.random()), host, line))
    return rows


def write_logs(large: Path, small: Path) -> None:
    draw, slow = random.Random(1), attacks()
    with large.open("w") as whole, small.open("w") as part:
        for log in (whole, part):
            log.write(f"#fields {FIELDS}\n".replace(" ", "\t"))
        for minute in range(SECONDS // 60):
            due = [row for row in slow if row[0] // 60 == minute]
            for time, host, rest in sorted(browsing(draw, minute) + due):
                line = f"{START + time:.6f} {address(host)} {draw.randrange(32768, 61000)} {rest}\n"
                for log in (whole, part) if host < FEW else (whole,):
                    log.write(line.replace(" ", "\t"))


def measure(log: Path) -> None:
    timed = ["time", "--format=%M %e", *command("detect", log, "--format", "eve", "--threads", 1)]
    result = subprocess.run(timed, capture_output=True, text=True, check=True)
    *warnings, usage = result.stderr.splitlines()
    kilobytes, seconds = map(float, usage.split())
    suspects = {json.loads(line)["src_ip"] for line in result.stdout.splitlines()}
    attackers = set(map(address, range(12)))
    print(
        f"{log.stem}: {len(suspects & attackers)} of 12 attacks, {len(suspects - attackers)} other "
        f"suspects, {kilobytes * 1024 / 1e6:.0f} MB, {seconds} s",
        *warnings,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        large, small = Path(folder) / "large.log", Path(folder) / "small.log"
        write_logs(large, small)
        measure(small)
        measure(large)


if __name__ == "__main__":
    main()
