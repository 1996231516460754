import json

import pytest
from mcp.shared.exceptions import MCPError

from tests.support.tmux import PROMPT


def test_resources(agent, tmux, pane):
    other = tmux.shell(session="日本 a/b")
    assert len(json.loads(agent.read("tmux://sessions"))) == len(json.loads(agent.read("tmux://panes"))) == 2
    assert json.loads(agent.read("tmux://sessions/%E6%97%A5%E6%9C%AC%20a%2Fb"))[0]["pane_id"] == other
    assert agent.read("tmux://panes/0") == agent.read("tmux://panes/%250") == agent.read("tmux://panes/%0") == PROMPT
    for uri, cause in [("tmux://panes/9", "not found"), ("tmux://windows", "No resource")]:
        with pytest.raises(MCPError, match=cause):
            agent.read(uri)


def test_prompts_name_only_real_tools(full):
    names = {tool.name for tool in full.tools()}
    prompts = full.portal.call(full.client.list_prompts).prompts
    assert len(prompts) == 4
    for prompt in prompts:
        arguments = {argument.name: "{given}" for argument in prompt.arguments}
        text = full.portal.call(full.client.get_prompt, prompt.name, arguments).messages[0].content.text
        assert "{given}" in text
        assert {word.strip(".,:") for word in text.split() if word.startswith("tmux_")} <= names
