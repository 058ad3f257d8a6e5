"""Celery with our settings, against Redis servers on loopback that misbehave."""

import socket
import subprocess

import pytest
from celery import Celery
from kombu.exceptions import OperationalError

from dropturk.config.redis import redis_settings
from tests.ops.services import free_port, is_listening, program, running, wait_until


def send_through(url):
    with Celery(set_as_current=False) as app:
        app.config_from_object(redis_settings(url), namespace="CELERY")
        # Not from kombu's pool, which would reuse a connection that was made with other options.
        with app.connection_for_write() as connection:
            app.send_task("nothing", connection=connection, ignore_result=True)


def test_a_redis_that_accepts_and_never_replies_is_given_up_on():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"redis://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(OperationalError, match="Timeout"):
            send_through(url)


def test_rediss_checks_the_certificate_and_its_name(tmp_path):
    certificate, key, port = tmp_path / "certificate.pem", tmp_path / "key.pem", free_port()
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([program("openssl"), *make.split(), *files], check=True, capture_output=True)
    server = [program("redis-server"), "--bind", "127.0.0.1", "--save", "", "--port", 0]
    server += ["--tls-port", port, "--tls-auth-clients", "no"]
    with running([*server, "--tls-cert-file", certificate, "--tls-key-file", key]):
        wait_until(lambda: is_listening(port))
        send_through(f"rediss://127.0.0.1:{port}?ssl_ca_certs={certificate}")
        with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
            send_through(f"rediss://127.0.0.1:{port}")
        with pytest.raises(OperationalError, match="Hostname mismatch"):
            send_through(f"rediss://localhost:{port}?ssl_ca_certs={certificate}")
