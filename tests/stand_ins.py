"""Small servers on loopback that can misbehave, and a certificate for them."""

import asyncio
import ssl
import subprocess
from contextlib import AbstractContextManager
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import urlsplit

from aiosmtpd.smtp import MISSING, SMTP, AuthResult

from tests import needs


def certificate(folder, name="IP:127.0.0.1"):
    """Returns the paths of a new self-signed certificate and of its key."""
    folder.mkdir(exist_ok=True)
    public, private = folder / "certificate.pem", folder / "key.pem"
    command = [needs.program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    command += ["-subj", "/CN=tests", "-addext", f"subjectAltName={name}"]
    subprocess.run([*command, "-out", public, "-keyout", private], check=True, capture_output=True)
    return public, private


class Serving(AbstractContextManager):
    def serve(self, server):
        self.server, self.port = server, server.server_address[1]
        server.owner, server.daemon_threads = self, True
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()


class Bucket(Serving):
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


class MailServer(AbstractContextManager):
    """A real SMTP server. With a certificate and its key, it speaks TLS from the first byte.

    `replies` maps a step (a command, or a recipient) to the reply that it gets in place of
    consent. The step in `silent_at` gets none, and at `hangs_up_at` the connection is cut.
    """

    def __init__(self, public=None, private=None):
        self.replies, self.silent_at, self.hangs_up_at = {}, None, None
        self.commands, self.passwords, self.messages = [], [], []
        context = None
        if public:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(public, private)
        self.loop = asyncio.new_event_loop()
        listening = self.loop.create_server(self._session, "127.0.0.1", 0, ssl=context)
        self.server = self.loop.run_until_complete(listening)
        self.port = self.server.sockets[0].getsockname()[1]
        self.thread = Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    def to(self, address):
        return [message for message in self.messages if message["To"] == address]

    async def _close(self):
        self.server.close()
        self.server.abort_clients()
        sessions = asyncio.all_tasks() - {asyncio.current_task()}
        for session in sessions:
            session.cancel()
        await asyncio.gather(*sessions, return_exceptions=True)

    def _session(self):
        return SMTP(
            self,
            hostname="localhost",
            authenticator=self._authenticate,
            auth_require_tls=False,
            loop=self.loop,
        )

    def _authenticate(self, server, session, envelope, mechanism, credentials):
        self.passwords.append(credentials.password.decode())
        return AuthResult(success="AUTH" not in self.replies, handled=False)

    async def _objection(self, command, server):
        self.commands.append(command)
        if command == self.hangs_up_at:
            server.transport.abort()
        if command in (self.silent_at, self.hangs_up_at):
            # aiosmtpd cancels this when the connection ends.
            await asyncio.Event().wait()
        return self.replies.get(command)

    async def handle_EHLO(self, server, session, envelope, hostname, responses):  # noqa: N802
        await self._objection("EHLO", server)
        session.host_name = hostname
        return responses

    async def handle_MAIL(self, server, session, envelope, address, options):  # noqa: N802
        return await self._objection("MAIL", server) or MISSING

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        return await self._objection("RCPT", server) or (
            await self._objection(address, server) or MISSING
        )

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        message = message_from_bytes(envelope.content, policy=policy.default)
        if objection := await self._objection("DATA", server):
            return objection.format(body=" ".join(message.get_content().split()))
        self.messages.append(message)
        return "250 OK"

    async def handle_QUIT(self, server, session, envelope):  # noqa: N802
        return await self._objection("QUIT", server) or MISSING
