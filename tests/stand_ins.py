"""Small servers on loopback that can misbehave, and a certificate for them."""

import socketserver
import ssl
import subprocess
from base64 import b64decode
from contextlib import AbstractContextManager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import urlsplit

from tests import needs


def certificate(folder, name="IP:127.0.0.1"):
    """Returns the paths of a new self-signed certificate and of its key."""
    folder.mkdir(exist_ok=True)
    public, private = folder / "certificate.pem", folder / "key.pem"
    command = [needs.program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    command += ["-subj", "/CN=tests", "-addext", f"subjectAltName={name}"]
    subprocess.run([*command, "-out", public, "-keyout", private], check=True, capture_output=True)
    return public, private


class _Serving(AbstractContextManager):
    def serve(self, server):
        self.server, self.port = server, server.server_address[1]
        server.owner, server.daemon_threads = self, True
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()


class Bucket(_Serving):
    """Enough of S3 for the site. `fault` says how transfers go wrong."""

    def __init__(self):
        self.objects, self.actions, self.fault = {}, set(), None
        self.answers, self.is_asked = Event(), Event()
        self.answers.set()
        self.serve(ThreadingHTTPServer(("127.0.0.1", 0), _BucketRequest))
        self.settings = {
            "AWS_ACCESS_KEY_ID": "tests",
            "AWS_SECRET_ACCESS_KEY": "tests",
            "LEADERBOARD_S3_BUCKET": "board",
            "LEADERBOARD_S3_ENDPOINT": f"http://127.0.0.1:{self.port}",
        }


class _BucketRequest(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def begin(self, action):
        bucket = self.server.owner
        bucket.actions.add(action)
        bucket.is_asked.set()
        bucket.answers.wait()
        return bucket, urlsplit(self.path).path.removeprefix("/board").lstrip("/")

    def answer(self, status, length, body=b""):
        self.send_response(status)
        if length is not None:
            self.send_header("Content-Length", str(length))
        self.send_header("ETag", '"same"')
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def do_HEAD(self):
        bucket, key = self.begin("s3:GetObject")
        self.answer(200 if key in bucket.objects else 404, len(bucket.objects.get(key, b"")))

    def do_GET(self):
        is_listing = urlsplit(self.path).path.strip("/") == "board"
        bucket, key = self.begin("s3:ListBucket" if is_listing else "s3:GetObject")
        if is_listing:
            keys = "".join(f"<Contents><Key>{key}</Key></Contents>" for key in bucket.objects)
            listing = f"<ListBucketResult>{keys}</ListBucketResult>".encode()
            return self.answer(200, len(listing), listing)
        data = bucket.objects[key]
        sent = data[: len(data) - 9] if bucket.fault in ("cut", "cut in silence") else data
        self.answer(200, None if bucket.fault == "cut in silence" else len(data), sent)

    def do_PUT(self):
        bucket, key = self.begin("s3:PutObject")
        if bucket.fault == "cut":
            self.close_connection = True
        else:
            bucket.objects[key] = self.rfile.read(int(self.headers["Content-Length"]))
            self.answer(200, 0)


class MailServer(_Serving):
    """It speaks TLS from the first byte, as servers on port 465 do."""

    def __init__(self, public, private):
        self.passwords, self.messages = [], []
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(public, private)
        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _MailSession)
        server.socket = context.wrap_socket(
            server.socket, server_side=True, do_handshake_on_connect=False
        )
        self.serve(server)


class _MailSession(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            self.wfile.write(b"220 ready\r\n")
            for line in self.rfile:
                self.wfile.write(self.reply(line.split()) + b"\r\n")

    def reply(self, words):
        match words[0].upper():
            case b"EHLO":
                return b"250-hello\r\n250 AUTH PLAIN"
            case b"AUTH":
                self.server.owner.passwords.append(b64decode(words[2]).split(b"\0")[2].decode())
                return b"235 welcome"
            case b"DATA":
                self.wfile.write(b"354 go on\r\n")
                self.server.owner.messages.append(b"".join(iter(self.rfile.readline, b".\r\n")))
            case b"QUIT":
                return b"221 bye"
        return b"250 done"
