"""A small stdio MCP server to put behind the proxy. It starts at once, and notes each line that it gets in `heard`."""

import json
import os
import subprocess
import sys
from pathlib import Path

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
ARGUMENTS = {"keys": {"type": "string"}, "amount": {"type": "integer"}, "steps": {"type": "array"}}
PAGES = {None: ["echo", "wipe_disk"], "2": ["send_keys", "get_picture", "a: b\n#"]}
PICTURE = {"type": "image", "mimeType": "image/png", "data": "AKIA" + "B" * 16}
ODD_LINE = '{"jsonrpc": "2.0", "method": "notifications/odd", "params": {"n": 1.10, "text": "\\u00e9"}}'


def send(**fields):
    print(json.dumps({"jsonrpc": "2.0", **fields}), flush=True)


def text(value):
    return {"content": [{"type": "text", "text": value}]}


def call(name, arguments):
    if name == "die":
        subprocess.Popen(["sleep", "99"])  # it keeps our output open
        os._exit(3)
    if name == "ask":
        print("a stray print", ODD_LINE, sep="\n")
        send(id=1, method="elicitation/create", params={"message": "Which?"})
        return text(sys.stdin.readline())
    if name == "get_picture":
        return {"content": [PICTURE, *text(TOKEN)["content"]], "structuredContent": {"password": "hunter2", "n": 1}}
    return None if name == "hang" else text(json.dumps(arguments))


def result(method, params):
    if method == "initialize":
        about = {"name": "stand-in", "version": "1"}
        return {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        tools = [
            {"name": name, "inputSchema": {"type": "object", "properties": ARGUMENTS if name == "send_keys" else {}}}
            | {"annotations": {"readOnlyHint": True}}
            for name in PAGES[params.get("cursor")]
        ]
        return {"tools": tools} | ({} if params.get("cursor") else {"nextCursor": "2"})
    if method == "resources/read":
        return {"contents": [{"uri": params["uri"], "text": TOKEN}]}
    return call(params["name"], params.get("arguments")) if method == "tools/call" else {}


if __name__ == "__main__":
    with Path("heard").open("a", buffering=1) as heard:
        print(os.getpid(), file=heard)
        for line in sys.stdin:
            heard.write(line)
            sent = json.loads(line)
            if "id" in sent and (answer := result(sent["method"], sent.get("params", {}))) is not None:
                send(id=sent["id"], result=answer)
