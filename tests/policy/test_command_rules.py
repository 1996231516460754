"""A rule under `commands` works, or `policy validate` says why not. These texts are only ever classified."""

import json

import pytest

from tmux_mcp.errors import InvalidPolicy
from tmux_mcp.model import Reading, Submission
from tmux_mcp.policy import typed
from tmux_mcp.policy.files.parsing import parse_policy


def parsed(**sections):
    return parse_policy(json.dumps(sections).encode(), "p", {})


def applies(rule, text, program=None):
    commands = parsed(commands={"rules": [{"name": "it", **rule}]}).commands
    parts = typed.parts_of(Submission(text, Reading.PROGRAM if program else Reading.SCRIPT, program))
    return any(decision.rule == "it" for decision in typed.verdicts(commands, parts, ["/srv/app"]))


@pytest.mark.parametrize(
    ("match", "covered", "spared"),
    [
        ("git push --force", "git push -f; git -C a push -uf o; git push o +main; git push --forc", "git push -u"),
        ("git push -f", "git push --force; git push origin main --force", "git push --force-with-lease"),
        ("git push --force origin", "git push origin -f", "git push -f fork"),
        ("git commit --no-verify", "git commit -nm a", "git commit -mn; git commit -m a"),
        ("git branch -D", "git branch -df a; git branch --delete --force a", "git branch -d a"),
        ("rm -rf", "rm -Rf a; rm --force --recursive a; grm -r -f a; RM -fr a", "rm -r a"),
        ("rm -rf $HOME", "rm -rf ~; rm -rf ${HOME}; d=$HOME && rm -rf $d", "rm -rf a"),
        (
            "kubectl delete -n prod",
            "kubectl --namespace=prod delete po a; kubectl delete -nprod a",
            "kubectl delete -n a prod",
        ),
        ("terraform apply -auto-approve", "terraform apply --auto-approve=true", "terraform apply"),
        ("npm install -g", "npm i --global a", "npm install a"),
        ("kill -9", "kill -KILL 7", "kill -19 7"),
        ("sed -i", "sed --in-place s/a/b/ f; sed -i.bak s/a/b/ f; sed -Ei s/a/b/ f", "sed -n p f"),
        ("git\xa0push", "git push", "git pull"),
        ("\ufeffGit Push\u200b", "git push", "git pull"),
        ("git push \u2013force", "git push -f", "git push"),
        ("git commit -m \u201cwip a\u201d", "git commit -m 'wip a'", "git commit -m a"),
        (
            "git push",
            "mise exec -- git push; gadget -v git push; gadget -c 'git push'; $SUDO git push",
            "gadget -m 'git push'",
        ),
        (
            "deploy.sh prod",
            "retry ./deploy.sh prod; gadget -c 'bin/deploy.sh prod'; sh deploy.sh prod",
            "cat deploy.sh prod",
        ),
        ("touch", "echo 'touch x' > s.sh && sh s.sh; gdb -ex 'shell touch x'", "echo 'touch x' > s.sh"),
    ],
)
def test_a_denial_covers_every_spelling(match, covered, spared):
    rule = {"match": match, "action": "deny"}
    assert [text for text in covered.split("; ") if not applies(rule, text)] == []
    assert [text for text in spared.split("; ") if applies(rule, text)] == []
    assert parsed(commands={"rules": [rule]}).warnings == ()


@pytest.mark.parametrize(
    ("match", "text"),
    [
        ("git branch -d", "git branch -D a"),
        ("kubectl delete --dry-run", "kubectl delete a --dry-run=none"),
        ("rm a", "rm A"),
    ],
)
def test_an_allowance_does_not_stretch(match, text):
    assert not applies({"match": match, "action": "allow"}, text)


@pytest.mark.parametrize(
    "text",
    [
        "shell touch x",
        "she touch x",
        "!touch x",
        "pipe bt | touch x",
        'call system("touch x")',
        "platform shell touch x",
    ],
)
def test_a_debuggers_shell_escape_meets_the_rules(text):
    assert applies({"match": "touch", "action": "deny"}, text, "gdb")


@pytest.mark.parametrize(
    ("text", "allowed", "denied"),
    [
        ("rm -rf /data/out/a build/x", True, True),
        ("rm -rf build", True, True),
        ("rm -rf /srv/app/build/*", True, True),
        ("cd /data/out && rm a", True, True),
        ("d=~/scratch; rm -r $d/a.log", True, True),
        ("find /data/out/a -name b | xargs rm", True, True),
        ("rm /data/out/a src", False, True),
        ("rm /data/out/a $b", False, True),
        ("ls | xargs rm /data/out/a", False, True),
        ("rm -rf /data/out", False, True),
        ("rm -rf /data/*", False, True),
        ("rm /data/out/../a", False, False),
        ("rm /data/outer/a", False, False),
        ("rm ~/scratch/a.txt", False, False),
        ("cd $d && rm -r build", False, False),
        ("ssh box rm -r build", False, False),
        ("rm", False, False),
    ],
)
def test_paths_must_all_fit_to_allow_and_one_is_enough_to_deny(text, allowed, denied):
    rule = {"match": "rm", "paths": ["/data/out/**", "build", "$HOME/scratch/*.log"]}
    assert [applies(rule | {"action": action}, text) for action in ("allow", "deny")] == [allowed, denied]


@pytest.mark.parametrize(
    ("match", "text", "allowed"),
    [
        ("chmod", "chmod -R 777 /data/a", True),
        ("git checkout", "git checkout -- /data/a", True),
        ("cp", "cp /data/a /data/b", True),
        ("cp", "cp /data/a --target-directory=/etc", False),
        ("cp", "cp -t/etc /data/a", False),
    ],
)
def test_paths_of_other_programs(match, text, allowed):
    assert applies({"match": match, "paths": "/data/**", "action": "allow"}, text) == allowed


@pytest.mark.parametrize("paths", [[], ["$TMP/a"], ["/a/../b"], ["/{a,b}"], [7], {"a": 1}])
def test_paths_that_cannot_work_are_errors(paths):
    with pytest.raises(InvalidPolicy, match="paths"):
        parsed(commands={"rules": [{"match": "rm", "paths": paths, "action": "allow"}]})


@pytest.mark.parametrize(
    ("match", "action", "advice"),
    [
        ("curl | sh", "deny", "one command at a time"),
        ("^git push", "deny", "not a pattern"),
        ("Bash(git push)", "deny", "not a pattern"),
        ("echo > /etc/hosts", "deny", "redirect"),
        ("CI=1 npm publish", "deny", "assignment"),
        ("DROP TABLE", "deny", "not SQL"),
        ("rm, mv", "deny", "not a list"),
        ("--force", "deny", "start with a program"),
        ("g\u0456t push", "deny", "Retype"),
        ("git push --Force", "deny", "Write --force"),
        ("gadget --force", "deny", "no other spelling"),
        ("git Pull", "allow", "capitals"),
        ("npm publish --dry-run", "allow", "stricter rule wins"),
        ("sudo rm a", "allow", "`rm a` is judged by itself"),
    ],
)
def test_a_rule_that_cannot_work_is_named(match, action, advice):
    rules = [{"match": match, "action": action}, {"match": "npm publish", "action": "deny"}]
    [warning] = parsed(commands={"destructive": "deny", "rules": rules}).warnings
    assert "commands.rules[0].match" in warning and advice in warning


def test_a_session_is_denied_under_the_name_that_tmux_gives_it():
    policy = parsed(sessions={"deny": ["prod.db", "a:b*", "live\xa0"]})
    assert [name for name in ("prod_db", "prod.db", "a_b1", "live", "prod") if policy.shows_session(name)] == ["prod"]
    assert "not as a target" in parsed(sessions={"deny": ["%3"]}).warnings[0]


@pytest.mark.parametrize(
    ("path", "value", "advice"), [("session_name", "prod.db", "'prod_db'"), ("command", "git\xa0push", "Retype")]
)
def test_a_condition_that_cannot_hold_is_named(path, value, advice):
    rule = {"deny_if": [{"conditions": [{"path": f"args.{path}", "op": "eq", "value": value}]}]}
    assert advice in parsed(all_tools=rule).warnings[0]
