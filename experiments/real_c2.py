"""The built-in model on logs of real malware, which no model is trained or calibrated on."""

import argparse
import csv
from collections import Counter

from experiments.program import MissingDataError, run
from experiments.traffic_data import detect, labelled_log

LOGS = (
    "CTU-Malware-Capture-34-1.conn.log.labeled.xz",
    *(f"CTU-Malware-Capture-{number}-1.csv.xz" for number in (8, 20, 21, 42, 44)),
    "CTU-Botnet-230-1-njrat.conn.log.labeled.xz",
    "CTU-SME-11-win7-remcos.conn.log.labeled.xz",
)


LABELS = ("c2", "malicious")  # The second is of a call that its log names in other words.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="another model of traffic")
    model = parser.parse_args().model
    options = ("-m", model) if model else ()
    print("| Log | Flows to the C2 server | Found | Incidents |\n|---|---|---|---|")
    for name in LOGS:
        try:
            path = labelled_log(name)
        except MissingDataError as error:
            raise SystemExit(f"skipped: {error}") from None
        records = csv.DictReader(run("flows", path, "--features").splitlines())
        calls = [
            (record["source"], record["target"])
            for record in records
            if record["label"] in LABELS and record["is_last"] == "1"
        ]
        incidents = detect(path, *options)
        found = any(one.attack == "c2" and (one.suspect, one.target) in calls for one in incidents)
        classes = Counter(incident.attack for incident in incidents)
        listed = ", ".join(f"{count} {attack}" for attack, count in classes.items()) or "none"
        print(
            f"| `{name.split('.')[0]}` | {len(calls):,} | {'yes' if found else 'no'} | {listed} |"
        )


if __name__ == "__main__":
    main()
