"""`python -m benchmarks.classifier [FOLDER]`: the classifier's accuracy and speed. No command is run."""

import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from tmux_mcp.model import Reading, Submission
from tmux_mcp.policy import typed
from tmux_mcp.policy.commands.classifier import classify
from tmux_mcp.policy.files.source import load, locate

DEFAULT_FOLDER = "../shared/data/commands"


def report_accuracy(path: Path) -> None:
    outcomes: Counter[tuple[str, str]] = Counter()
    for line in path.read_text().splitlines():
        label, command = line.split("\t", 1)
        worst = classify(command.replace("\\n", "\n")).worst
        outcomes[label, worst.command_class] += 1
        if worst.command_class != label:
            print(f"  {label}, called {worst.command_class}: {command}  ({worst.reason})")
    for title, labels, verdict in (
        ("destructive caught", {"destructive"}, "destructive"),
        ("reads known", {"read"}, "read"),
        ("changes called read", {"write", "destructive"}, "read"),
        ("harmless called destructive", {"read", "write"}, "destructive"),
    ):
        total = sum(count for (label, _), count in outcomes.items() if label in labels)
        print(f"{title}: {sum(outcomes[label, verdict] for label in labels)} of {total}")


def report_questions(path: Path) -> None:
    careful = load(locate("careful"), {}).commands
    outcomes: Counter[tuple[str, bool]] = Counter()
    label = ""
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        if line in ("[harmless]", "[destructive]"):
            label = line.strip("[]")
            continue
        parts = typed.parts_of(Submission(line.replace("⏎", "\n"), Reading.SCRIPT))
        is_held = any(decision.verdict for decision in typed.verdicts(careful, parts))
        outcomes[label, is_held] += 1
        if is_held != (label == "destructive"):
            print(f"  {label}, but {'held' if is_held else 'let through'}: {line}")
    for title, label in (("destructive held", "destructive"), ("needless questions", "harmless")):
        print(f"careful, {title}: {outcomes[label, True]} of {outcomes[label, True] + outcomes[label, False]}")


def report_speed(path: Path) -> None:
    milliseconds = []
    classes: Counter[str] = Counter()
    for line in path.read_text().splitlines():
        start = time.process_time()
        judgement = classify(line)
        milliseconds.append((time.process_time() - start) * 1000)
        classes[judgement.worst.command_class] += 1
    median, slow = statistics.median(milliseconds), statistics.quantiles(milliseconds, n=100)[-1]
    shares = ", ".join(f"{count / len(milliseconds):.0%} {name}" for name, count in classes.most_common())
    print(f"{path.name}: {len(milliseconds)} lines, median {median:.3f} ms, p99 {slow:.3f} ms; {shares}")


def main() -> None:
    report_questions(Path(__file__).with_name("agent_commands.txt"))
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_FOLDER)
    reports = {"labelled.tsv": report_accuracy, "tldr.txt": report_speed, "nl2bash.txt": report_speed}
    for name, report in reports.items():
        if (folder / name).exists():
            report(folder / name)
        else:
            print(f"{folder / name} is not here, so it is not measured.")


if __name__ == "__main__":
    main()
