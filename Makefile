BIN := $(CURDIR)/.venv/bin
TOOLS := $(CURDIR)/.tools
LIBTMUX_MCP := $(TOOLS)/libtmux-mcp-0.1.0a22/bin/libtmux-mcp
MCP_TMUX := $(TOOLS)/mcp-tmux-0.3.1/bin/mcp-tmux
UPSTREAM := @modelcontextprotocol/server-filesystem@2026.8.31

.PHONY: demo picture test lint bench shells guards agents wheels soak bundle docs constraints

demo: .venv/ready
	@scripts/install-programs tmux
	@$(BIN)/python -m benchmarks.demo

picture: .venv/ready
	@scripts/install-programs tmux
	$(BIN)/python -m benchmarks.picture docs/run.svg

test: .venv/ready lint
	@scripts/install-programs tmux zsh fish dash tcsh mksh busybox vim less top whiptail dialog fzf zsh-autosuggestions git ssh sshd redis-server gdb sqlite3 irb psql || echo "Tests that need those will be skipped."
	@scripts/install-node-tools || echo "Tests that need Node will be skipped."
	@scripts/install-shells || echo "Tests that need nushell or xonsh will be skipped."
	@scripts/install-repls || echo "Tests that need Python 3.13 or IPython will be skipped."
	PATH="$(TOOLS)/node/bin:$$PATH" $(BIN)/pytest -n 4 -q $(ARGS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/ready $(LIBTMUX_MCP) $(MCP_TMUX)
	@scripts/install-programs tmux zsh fish ssh sshd sqlite3 gdb
	$(BIN)/python -m benchmarks.compare $(LIBTMUX_MCP) $(MCP_TMUX) $(CHART)
	$(BIN)/python -m benchmarks.jobs $(LIBTMUX_MCP)
	$(BIN)/python -m benchmarks.load $(LIBTMUX_MCP)
	$(BIN)/python -m benchmarks.policy
	$(BIN)/python -m benchmarks.guards
	$(BIN)/python -m benchmarks.fleet
	$(BIN)/python -m benchmarks.remote
	$(BIN)/python -m benchmarks.hooks $(OTHER)
	$(BIN)/python -m benchmarks.repls
	$(BIN)/python -m benchmarks.classifier

shells: .venv/ready
	@scripts/install-programs tmux zsh fish dash tcsh ssh sshd
	@scripts/install-shells || true
	@scripts/install-setups
	$(BIN)/python -m benchmarks.shells $(ARGS)

guards: .venv/ready $(LIBTMUX_MCP)
	@scripts/install-programs tmux git
	@scripts/install-node-tools && scripts/install-agents
	PATH="$(TOOLS)/node/bin:$$PATH" npm install --silent --no-audit --no-fund --prefix $(TOOLS)/upstream '$(UPSTREAM)'
	scripts/offline $(BIN)/pytest -q tests/guards/real_*.py $(ARGS)

agents: .venv/ready
	@scripts/install-programs tmux git
	@scripts/install-node-tools
	@scripts/install-agents
	TEST_AGENTS=1 scripts/offline $(BIN)/pytest -q tests/agents $(ARGS)

wheels: .venv/ready
	@scripts/check-wheels

soak: .venv/ready
	@scripts/install-programs tmux
	$(BIN)/python -m benchmarks.soak $(ARGS)

bundle: .venv/ready
	@scripts/make-bundle

docs: .venv/ready
	$(BIN)/python -m tmux_mcp.cli.reference >docs/tools.md

constraints: .venv/ready
	$(BIN)/uv pip compile -q --universal --upgrade --no-header --no-annotate --all-extras --group dev pyproject.toml -o constraints.txt

.venv/ready: pyproject.toml constraints.txt
	@scripts/make-venv
	@touch $@

$(LIBTMUX_MCP): PEER = libtmux-mcp==0.1.0a22
$(MCP_TMUX): PEER = mcp-tmux==0.3.1
$(LIBTMUX_MCP) $(MCP_TMUX): | .venv/ready
	$(BIN)/uv venv -q --clear --python $(BIN)/python $(dir $(@D))
	$(BIN)/uv pip install -q --compile-bytecode --python $(@D)/python '$(PEER)'
