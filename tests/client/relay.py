"""A proxy in front of a test's own server, which can lose replies or answer in its place."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def relay(server, faults, on="/submissions", rewrite=bytes):
    """Gives its address, and the idempotency key of each request whose path ends with `on`.

    Those requests meet `faults` in turn: "drop" after the server has answered, or a status.
    """
    keys, faults = [], iter(faults)

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            fault = None
            if self.path.endswith(on):
                keys.append(self.headers["Idempotency-Key"])
                fault = next(faults, None)
            status, content = fault, b"<html>A proxy's own page</html>"
            if not isinstance(fault, int):
                reply = server.client.request(
                    self.command, self.path, content=body, headers=dict(self.headers)
                )
                status, content = reply.status_code, rewrite(reply.content)
            if fault != "drop":
                self.send_response(status)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = forward

        def log_message(self, *_):
            """Standard error belongs to the command under test."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}", keys
        finally:
            proxy.shutdown()
