"""A server on loopback that speaks the chat protocol, and judges as well or badly as it is told."""

import json
from difflib import SequenceMatcher
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.stand_ins import Serving


class Reply(NamedTuple):
    """A whole response, for where a plain answer will not do."""

    status: int = 200
    body: str = ""
    headers: tuple = ()


def likeness(texts):
    """The score that the stand-in gives when it is well."""
    model = texts.get("reference", texts["source"])
    return round(100 * SequenceMatcher(None, model, texts["translation"]).ratio(), 1)


def fairly(texts, request):
    return json.dumps({"errors": [], "score": likeness(texts)})


def completion(text, finish_reason="stop"):
    return json.dumps({"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]})


class Judge(Serving):
    """`answer(texts, request)` gives the model's text, a `Reply`, or None to hang up."""

    def __init__(self, answer=fairly):
        self.answer, self.requests = answer, []
        self.serve(ThreadingHTTPServer(("127.0.0.1", 0), _Request))
        self.url = f"http://127.0.0.1:{self.port}/v1"
        self.spec = f"llm-judge:model=stand-in:url={self.url}"

    @property
    def asked(self):
        """The texts of each request so far."""
        return [request["texts"] for request in self.requests]


class _Request(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        judge = self.server.owner
        if not (sent := self.rfile.read(int(self.headers["Content-Length"]))):
            return
        request = json.loads(sent)
        texts = json.loads(request["messages"][1]["content"])
        judge.requests.append(request | {"texts": texts, "key": self.headers["Authorization"]})
        reply = judge.answer(texts, request) if self.path == "/v1/chat/completions" else Reply(404)
        if reply is None:
            return
        status, body, headers = reply if isinstance(reply, Reply) else (200, completion(reply), ())
        try:
            self.send_response(status)
            for name, value in (*headers, ("Content-Length", len(body.encode()))):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())
        except ConnectionError:
            # The client gave up waiting.
            pass
