"""cmux's refs, keys, references between steps and saved sessions, for any text."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.backends.cmux.test_screens import PANE
from tests.support.fuzzing import costly, made_of
from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.compat.cmux import batch, manifest, refs
from tmux_mcp.compat.cmux.keys import key_strokes
from tmux_mcp.errors import BadInput, NotFound, StoreFailure
from tmux_mcp.terminal.windows.tree import PaneTree

SURFACES = [Surface(replace(PANE, id=f"%{n}", window_id=f"@{n}", session_id=f"${n}"), n) for n in (0, 1, 10)]
KINDS = st.sampled_from(["surface", "pane", "workspace", "window"])
PREFIXES = ["", "surface:", "Pane:", "tab:", "workspace:", "window:", "%", "@", "$", " %"]
NAMES = st.sampled_from(["a", "b", "0"])
VALUES = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from(["", "x", "$steps[0]", "\\1"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner),
    max_leaves=6,
)


@given(st.sampled_from(PREFIXES), made_of([*"0011 -:_\n\u0661"], most=3), KINDS)
def test_a_ref_finds_its_own_number_or_nothing(prefix, number, kind):
    outline = PaneTree(SURFACES, SURFACES)
    try:
        found = refs.find(outline, prefix + number, kind)
    except (BadInput, NotFound) as error:
        assert "nothing was done" in str(error)
        return
    assert found.split == int((prefix + number).strip().rpartition(":")[2].lstrip("%@$"))
    assert refs.find(outline, refs.ref(kind, found), kind) is found


MODIFIERS = ["ctrl+", "Control-", "alt+", "OPTION+", "shift+", "\u017fhift+", "opt\u0131on+", "C-", "^"]


@given(made_of([*MODIFIERS, *"+-a\nßİ", "enter", "esc", "up", "f5", "tab"], most=4))
def test_a_key_is_one_stroke_or_refused(key):
    try:
        (stroke,) = key_strokes(key)(PANE)
    except BadInput as error:
        assert "none was pressed" in str(error)
    else:
        assert 0 < len(stroke) <= len("\x1b[15;8~")


def test_a_letter_that_only_folds_to_a_modifiers_is_no_modifier():
    with pytest.raises(BadInput, match="is no key"):
        key_strokes("\u017fhift+tab")


@given(VALUES, st.lists(NAMES | st.integers(0, 2), max_size=3))
def test_a_reference_gives_the_value_at_its_path_and_never_null(result, path):
    reference = "$steps[0]" + "".join(f".{key}" if isinstance(key, str) else f"[{key}]" for key in path)
    value = result
    for key in path:
        members = dict(enumerate(value)) if isinstance(value, list) else value if isinstance(value, dict) else {}
        value = {str(name): each for name, each in members.items()}.get(str(key))
    if value is None:
        with pytest.raises(BadInput, match="has no value"):
            batch._filled(reference, [{"result": result}])
        return
    whole, within = batch._filled({"a": [reference, f"<{reference}>"]}, [{"result": result}])["a"]
    assert whole == value
    assert (within[1:-1] if isinstance(value, str) else json.loads(within[1:-1])) == value


@costly
@given(
    st.sampled_from(["name", "cwd", "session_id", "cli", "saved_at"]),
    made_of([*"a-\n\x1b é\ud800"], most=4) | VALUES,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_a_saved_session_is_refused_and_kept_or_loads_and_is_backed_up(home, key, value, encoding):
    surface = {"cli": "shell", key: value}
    document = {"workspaces": [{"surfaces": [surface], key: value}], key: value}
    data = json.dumps(document, ensure_ascii=False).encode(encoding, "surrogatepass")
    path = home / ".cmux-agent-mcp/session.json"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    try:
        loaded = manifest.load(str(home))
    except StoreFailure:
        with pytest.raises(StoreFailure):
            manifest.save(str(home), manifest.Manifest(workspaces=[]))
        assert path.read_bytes() == data
        return
    assert not {"\n", "\x1b"} & set(
        f"{loaded.workspaces[0].name}{loaded.surfaces[0].cwd}{loaded.surfaces[0].session_id}"
    )
    manifest.save(str(home), loaded)
    assert manifest.load(str(home)) == loaded
    assert manifest.load("", str(path.with_name("session.backup.json"))).workspaces == loaded.workspaces
