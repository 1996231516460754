"""The same tmux, reached directly and through an sshd on loopback."""

import anyio

from benchmarks.private import OUR_SERVER, PrivateTmux, call, private_tmux
from benchmarks.timing import medians
from tests.support.sshd import running_sshd


async def compare(tmux: PrivateTmux, config: str) -> None:
    near, far = (tmux("new-session", "-dP", "-F", "#{pane_id}") for _ in range(2))
    over_ssh = ["--ssh", "box", "--ssh-config", config, "--socket", tmux("display-message", "-p", "#{socket_path}")]
    works = {
        "Capture a pane": ("tmux_capture_pane", {}),
        "Send keys": ("tmux_send_keys", {"keys": "true"}),
        "Run `true`": ("tmux_run_command", {"command": "true"}),
    }
    print("\n| Work | Local | Over ssh | Ratio |\n|---|---|---|---|")
    async with tmux.client() as local, tmux.client(OUR_SERVER, *over_ssh) as remote:
        for client, pane in ((local, near), (remote, far)):
            await call(client, "tmux_run_command", pane_id=pane, command="seq 100")
        remote_times = []
        for work, (tool, arguments) in works.items():
            here, there = await medians(
                lambda tool=tool, arguments=arguments: call(local, tool, pane_id=near, **arguments),
                lambda tool=tool, arguments=arguments: call(remote, tool, pane_id=far, **arguments),
            )
            print(f"| {work} | {here:.1f} ms | {there:.1f} ms | {there / here:.1f} |")
            remote_times.append(there)
    print(f"\nOver ssh, sending keys takes {remote_times[1] / remote_times[0]:.1f} times as long as a capture.")


if __name__ == "__main__":
    with private_tmux() as private, running_sshd(private.home) as ssh_config:
        anyio.run(compare, private, str(ssh_config))
