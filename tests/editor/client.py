"""As much of the Language Server Protocol as it takes to edit one file."""

import json
import subprocess
from pathlib import Path
from typing import Any

CONTENT_MODIFIED = -32801


class Editor:
    """rust-analyzer, with a project's `src/lib.rs` open and holding a text."""

    def __init__(self, project: Path, text: str) -> None:
        self.server = subprocess.Popen(["rust-analyzer"], cwd=project, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.uri = (project / "src/lib.rs").as_uri()
        self.project, self.text = project, text
        self.count = 0
        capabilities = {"experimental": {"serverStatusNotification": True}}
        options = {"checkOnSave": False, "cachePriming": {"enable": False}}
        self.request("initialize", rootUri=project.as_uri(), capabilities=capabilities, initializationOptions=options)
        self.notify("initialized")
        while not self.receive().get("params", {}).get("quiescent"):
            pass
        document = {"uri": self.uri, "languageId": "rust", "version": 0, "text": self.text}
        self.notify("textDocument/didOpen", textDocument=document)

    def close(self) -> None:
        self.server.terminate()
        self.server.wait()

    def send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> dict[str, Any]:
        headers = dict(line.split(b": ") for line in iter(lambda: self.server.stdout.readline().strip(), b""))
        if not headers:
            raise EOFError("rust-analyzer has stopped")
        return json.loads(self.server.stdout.read(int(headers[b"Content-Length"])))

    def notify(self, method: str, **params: Any) -> None:
        self.send(method=method, params=params)

    def request(self, method: str, **params: Any) -> Any:
        self.count += 1
        self.send(id=self.count, method=method, params=params)
        while (reply := self.receive()).get("id") != self.count or "method" in reply:
            pass
        if "error" not in reply:
            return reply["result"]
        if reply["error"]["code"] == CONTENT_MODIFIED:
            return self.request(method, **params)
        raise RuntimeError(reply["error"]["message"])

    def edit(self, text: str) -> None:
        self.count += 1
        self.text = text
        document = {"uri": self.uri, "version": self.count}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def ask(self, feature: str, offset: int, **params: Any) -> Any:
        lines = self.text[:offset].split("\n")
        position = {"line": len(lines) - 1, "character": len(lines[-1])}
        return self.request(f"textDocument/{feature}", textDocument={"uri": self.uri}, position=position, **params)

    def offset(self, position: dict[str, int]) -> int:
        return sum(map(len, self.text.splitlines(keepends=True)[: position["line"]])) + position["character"]
