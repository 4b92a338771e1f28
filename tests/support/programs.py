"""Real servers on loopback, each in a folder of its own. A test that needs one that is not installed is skipped."""

import contextlib
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import boto3
import psycopg
import pytest
import redis
from botocore.config import Config

_given = set()


def free_port():
    """From below the range that outgoing connections use, so that it is still free after a restart."""
    while True:
        port = 15_000 + secrets.randbelow(15_000)
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            if port not in _given:
                _given.add(port)
                return port


def until(condition, seconds=60, ignoring=()):
    """The first true value of `condition()`. It asks ever less often, since asking takes CPU from what is awaited."""
    start = time.monotonic()
    while (waited := time.monotonic() - start) < seconds:
        with contextlib.suppress(*ignoring):
            if value := condition():
                return value
        time.sleep(min(0.05 + waited / 10, 0.3))
    raise AssertionError(f"Still not so after {seconds} s: line {condition.__code__.co_firstlineno}")


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    return found or pytest.skip(f"{name} is not installed")


class Server:
    user = None
    halt = signal.SIGKILL

    def __init__(self):
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp(prefix="whiteout-test-"))
        self.prepare()
        self.start()

    def prepare(self):
        pass

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(self.command(), cwd=self.folder, stdout=log, stderr=log, user=self.user)
        try:
            until(self.answers, 90, [Exception])
        except AssertionError:
            self.stop()
            raise AssertionError((self.folder / "log").read_text()[-2000:]) from None

    def stop(self):
        self.process.send_signal(self.halt)
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)


class Redis(Server):
    """It saves nothing, so it restarts empty."""

    def prepare(self):
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        with redis.Redis.from_url(self.url) as client:
            return client.ping()


class Postgres(Server):
    halt = signal.SIGQUIT  # as a crash: no checkpoint, and recovery at the next start

    def prepare(self):
        self.bin = Path(program("initdb", *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))).parent
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self.user = "nobody"
            shutil.chown(self.folder, self.user)
        command = [self.bin / "initdb", "-D", "data", "-U", "whiteout", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        return [self.bin / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]

    def answers(self):
        with psycopg.connect(self._url("postgres")):
            return True

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://whiteout@127.0.0.1:{self.port}/{name}"


class Bouncer(Server):
    """PgBouncer in transaction mode, with fewer sessions than its clients have connections."""

    def __init__(self, postgres):
        self.postgres, self.user = postgres, postgres.user
        super().__init__()

    def prepare(self):
        self.folder.chmod(0o755)
        (self.folder / "users").write_text('"whiteout" ""')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = trust\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 4\n"
            "server_round_robin = 1\n"
        )

    def command(self):
        return [program("pgbouncer", "/usr/sbin"), "pgbouncer.ini"]

    def answers(self):
        with psycopg.connect(f"postgresql://whiteout@127.0.0.1:{self.port}/postgres") as connection:
            return connection.execute("SELECT 1")

    def new_database(self):
        return self.postgres.new_database().replace(f":{self.postgres.port}/", f":{self.port}/")


class Seaweed(Server):
    """SeaweedFS, an S3-style server."""

    def prepare(self):
        self.bucket, key, secret = "documents", secrets.token_hex(8), secrets.token_hex(16)
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        credentials = f'[{{"accessKey": "{key}", "secretKey": "{secret}"}}]'
        identity = f'{{"name": "test", "credentials": {credentials}, "actions": ["Admin", "Read", "Write", "List"]}}'
        (self.folder / "s3.json").write_text(f'{{"identities": [{identity}]}}')
        self.client = boto3.client(
            "s3", "us-east-1", endpoint_url=self.environment["AWS_ENDPOINT_URL"], aws_access_key_id=key,
            aws_secret_access_key=secret, config=Config(retries={"total_max_attempts": 1}),
        )  # fmt: skip
        ports = [f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")]
        self.flags = [f"-{name}={free_port()}" for name in (*ports, "s3.port.grpc")]

    def command(self):
        local = ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"]
        sockets = [f"-{part}.localSocket={self.folder / part}.sock" for part in ("filer", "s3")]
        s3 = ["-s3", f"-s3.port={self.port}", "-s3.config=s3.json", "-master.volumeSizeLimitMB=64", "-volume.max=20"]
        return [program("weed"), "server", "-dir=.", *local, *sockets, *s3, *self.flags]

    def answers(self):
        with contextlib.suppress(self.client.exceptions.ClientError):
            self.client.create_bucket(Bucket=self.bucket)
        return self.client.put_object(Bucket=self.bucket, Key="ready", Body=b"yes")

    def keys(self, prefix):
        return [
            entry["Key"] for entry in self.client.list_objects_v2(Bucket=self.bucket, Prefix=prefix).get("Contents", [])
        ]
