"""A web server on loopback whose answers a test scripts."""

import io
import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image


def png(colour="red", size=(40, 30)):
    content = io.BytesIO()
    Image.new("RGB", size, colour).save(content, "PNG")
    return content.getvalue()


def answer(status=200, content=b"", **headers):
    def send(request):
        request.send_response(status)
        for name, value in ({"Content_Length": len(content)} | headers).items():
            request.send_header(name.replace("_", "-"), str(value))
        request.end_headers()
        request.wfile.write(content)

    return send


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answers = self.server.answers.get(self.path, [answer(404)])
        with suppress(OSError):  # The client may hang up.
            (answers.pop(0) if len(answers) > 1 else answers[0])(self)

    do_HEAD = do_GET

    def do_POST(self):
        self.server.posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        answer(204)(self)

    def log_message(self, *arguments):
        pass


@contextmanager
def web_server(address="127.0.0.1", tls=None):
    """`answers` maps a path to its answers in turn, the last of them for ever.

    `asked` lists the paths requested, and `posted` the JSON documents that were sent.
    """
    with ThreadingHTTPServer((address, 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.answers, server.asked, server.url = {}, [], f"http://{address}:{server.server_port}"
        server.posted = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def save_webhook(url, **options):
    """Saves a real notification block, custom-webhook/ops, that posts each alert to the address."""
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    content = {"subject": "{{subject}}", "body": "{{body}}"}
    CustomWebhookNotificationBlock(name="ops", url=url, json_data=content).save("ops", overwrite=True, **options)
