from pathlib import Path

import pytest

from tests.support.needs import shared_data
from tmux_mcp.policy.commands.classifier import classify
from tmux_mcp.policy.commands.languages.registry import READERS
from tmux_mcp.policy.commands.programs.catalogue import find_program, tables
from tmux_mcp.policy.commands.programs.reach import REACHES


def examples(wanted):
    label = None
    for line in Path(__file__).with_name("examples.txt").read_text(encoding="utf-8").splitlines()[1:]:
        if line.startswith("["):
            label = line.strip("[]")
        elif label == wanted:
            yield line.replace("⏎", "\n")


@pytest.mark.parametrize("label", ["read", "write", "unknown", "destructive"])
def test_examples_have_their_class(label):
    verdicts = {command: classify(command).worst for command in examples(label)}
    assert verdicts
    assert {command: part.reason for command, part in verdicts.items() if part.command_class != label} == {}


def test_every_table_is_well_formed():
    keys = {
        "name",
        "names",
        "rules",
        "values",
        "attached",
        "code",
        "stdin",
        "help",
        "options_end",
        "single_dash",
        "verbs",
        "in_place",
        "paths_from",
    }
    kinds = {*READERS, "", "shell", "command", "assignments", "definitions", "keys", "setting"}
    for name, table in tables().items():
        program = find_program(name)
        assert table.keys() <= keys, name
        assert {rule.reach for rule in program.rules} <= set(REACHES), name
        used = [program.stdin, *program.code.values(), *(rule.rest for rule in program.rules)]
        assert {kind.partition(":")[0] for kind in used} <= kinds, name


def test_every_subcommand_table_can_be_reached():
    assert [name for name in tables() if " " in name and name.rpartition(" ")[0] not in tables()] == []


def test_reasons_name_the_command_and_its_effect():
    assert classify("git -C a push -f").worst.reason == "git push can overwrite commits on the remote"


def test_the_labelled_set_meets_the_targets():
    rows = [line.split("\t", 1) for line in shared_data("commands/labelled.tsv").read_text().splitlines()]
    outcomes = [(label, classify(text.replace("\\n", "\n")).worst.command_class) for label, text in rows]

    def share(verdict, *labels):
        given = [found for label, found in outcomes if label in labels]
        return given.count(verdict) / len(given)

    assert share("destructive", "destructive") >= 0.9
    assert share("read", "read") >= 0.9
    assert share("read", "write", "destructive") == 0
    assert share("destructive", "read", "write") <= 0.02


@pytest.mark.parametrize("name", ["tldr.txt", "nl2bash.txt"])
def test_no_line_of_a_corpus_makes_the_classifier_fail(name):
    lines = shared_data(f"commands/{name}").read_text().splitlines()
    assert [line for line in lines if any("classifier failed" in part.reason for part in classify(line).parts)] == []
