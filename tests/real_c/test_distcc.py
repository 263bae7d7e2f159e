"""distcc spreads a build over two servers, which the test starts on the loopback address."""

import contextlib
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from programs import LUA
from shop import ENVIRONMENT
from tools import SIC, SIC_CC, run

LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


@contextlib.contextmanager
def server(log: Path) -> Iterator[str]:
    """Gives the server's entry for DISTCC_HOSTS."""
    with tempfile.TemporaryDirectory() as name, log.open("w") as stream:
        # distccd will not stay root, and its other user may be unable to reach the checkout.
        folder = Path(name)
        compiler = shutil.copy(SIC_CC, folder)
        if SIC.exists():
            shutil.copy(SIC, folder)
        (folder / "commands").write_text(f"{compiler}\n")
        user = []
        if os.geteuid() == 0:
            user = ["--user", "nobody"]
            for path in (folder, *folder.iterdir()):
                os.chown(path, pwd.getpwnam("nobody").pw_uid, -1)
        port = free_port()
        place = ["--listen", LOOPBACK, "--allow", LOOPBACK, "--port", str(port)]
        manner = ["--daemon", "--no-detach", "--jobs", "1", "--log-stderr", "--log-level", "info"]
        environment = {**os.environ, "DISTCC_CMDLIST": str(folder / "commands"), "TMPDIR": name}
        command = ["distccd", *place, *manner, *user]
        # As it ends, it signals its whole process group.
        with subprocess.Popen(command, env=environment, stderr=stream, start_new_session=True) as process:
            try:
                deadline = time.monotonic() + 60
                while "listening on" not in log.read_text():
                    assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                    time.sleep(0.05)
                yield f"{LOOPBACK}:{port}/1"
            finally:
                process.terminate()


def test_two_servers_build_lua(tmp_path: Path) -> None:
    logs = [tmp_path / "first.log", tmp_path / "second.log"]
    sources = LUA.sources()
    objects = [f"{source.stem}.o" for source in sources]
    flags = " ".join(["CFLAGS=-O2 -g -MD", *LUA.flags()])
    with server(logs[0]) as first, server(logs[1]) as second:
        environment = {
            **ENVIRONMENT,
            "CC": f"distcc {SIC_CC.name}",
            "DISTCC_HOSTS": f"{first} {second}",
            "DISTCC_DIR": str(tmp_path),
            # Without these, a failure on a server would be mended by compiling here.
            "DISTCC_FALLBACK": "0",
            "DISTCC_SKIP_LOCAL_RETRY": "1",
            "DISTCC_PAUSE_TIME_MSEC": "10",
        }
        run(
            "make", "-j4", flags, f"VPATH={LUA.folder()}:{LUA.driver().parent}", *objects, cwd=tmp_path, env=environment
        )
    counts = [log.read_text().count("COMPILE_OK") for log in logs]
    assert min(counts) > 0 and sum(counts) == len(sources)
    assert "lua.h" in (tmp_path / "lapi.d").read_text()
    run(SIC_CC, *objects, "-lm", "-o", "lua", cwd=tmp_path)
    assert run(*LUA.invocation(tmp_path / "lua")) == LUA.expected()
