"""A real S3 server on loopback, which can be made to fail. No other host is ever asked."""

import logging
import os
import re
import threading

import pytest

KEY, SECRET, TOKEN = "dummy-key-id", "dummy-secret", "dummy-token"
_PAGE = 4


class Server:
    def __init__(self):
        from moto.server import create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.CRITICAL)
        self._moto, self._lock = create_backend_app("s3"), threading.Lock()
        self.requests = []
        """Method, path, query and range of each."""
        self.refusal = lambda method, path: None
        """May give the status with which to answer a request."""
        self.http = make_server("127.0.0.1", 0, self._answer, threaded=True)
        self.address = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=(0.01,), daemon=True).start()

    def _answer(self, request, respond):
        method, path, query = map(request.get, ("REQUEST_METHOD", "PATH_INFO", "QUERY_STRING"))
        with self._lock:
            self.requests.append((method, path, query, request.get("HTTP_RANGE")))
            if status := self.refusal(method, path):
                respond(f"{status} Refused", [("Content-Type", "application/xml")])
                # As Amazon's errors do, it quotes what it was sent.
                sent = f"{request['HTTP_AUTHORIZATION']} {request['HTTP_X_AMZ_SECURITY_TOKEN']}"
                return [f"<Error><Code>Refused</Code><Message>{sent}</Message></Error>".encode()]
            if "list-type" in query:
                request["QUERY_STRING"] = (
                    re.sub(r"&?max-keys=\d+", "", query) + f"&max-keys={_PAGE}"
                )
            return list(self._moto(request, respond))

    def put(self, key, data):
        self.client.put_object(Bucket="bucket", Key=key, Body=data)

    def get(self, key):
        return self.client.get_object(Bucket="bucket", Key=key)["Body"].read()

    def keys(self, prefix=""):
        pages = self.client.get_paginator("list_objects_v2").paginate(
            Bucket="bucket", Prefix=prefix
        )
        return sorted(each["Key"] for page in pages for each in page.get("Contents", ()))


@pytest.fixture
def s3(monkeypatch):
    """With one empty bucket, `s3://bucket`."""
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    settings = {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "BOTO_CONFIG": os.devnull,
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_SESSION_TOKEN": TOKEN,
        "AWS_DEFAULT_REGION": "us-east-1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    boto3 = pytest.importorskip("boto3")
    pytest.importorskip("obstore")
    pytest.importorskip("moto")
    from moto.s3.models import s3_backends

    from clvision.io.storage import objects

    monkeypatch.setattr(objects, "_RETRIES", {"max_retries": 1})
    server = Server()
    # obstore has no switch for the metadata service, so that too is this server.
    for name in ("AWS_ENDPOINT_URL", "AWS_METADATA_ENDPOINT"):
        monkeypatch.setenv(name, server.address)
    server.client = boto3.Session().client("s3", endpoint_url=server.address)
    server.client.create_bucket(Bucket="bucket")
    yield server
    server.http.shutdown()
    server.http.server_close()
    s3_backends.reset()
