"""The built-in model's incidents in the public recordings, which it was trained on."""

from experiments.manifest import CLASSES, cases, detect
from experiments.unseen_networks import Outcome, print_table


def main() -> None:
    outcome = Outcome()
    for case in cases():
        if case.attack in ("benign", *CLASSES):
            outcome.add(case, detect(case.path, *case.options))
    print_table([{"Built-in": outcome}])
    print("\n".join(outcome.errors))


if __name__ == "__main__":
    main()
