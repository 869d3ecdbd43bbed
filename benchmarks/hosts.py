"""Several hosts on one Linux machine, each in network and mount namespaces of its own, joined by a bridge.

The namespaces have no names and no link to the machine's own network. They end with their last process.
"""

import subprocess
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import NamedTuple

from model.errors import UserError

SUBNET = "10.0.0"
# `cat` holds the namespaces until its input is closed, as it is when this process dies.
HOLD = "ip link set lo up && echo ready && exec cat"
BRIDGE = f"""link add name switch type bridge
address add {SUBNET}.1/24 dev switch
link set switch up"""
CABLE = """link add name port{number} type veth peer name eth0 netns {pid}
link set port{number} master switch up"""
INTERFACE = """address add {address}/24 dev eth0
link set eth0 up"""


class Host(NamedTuple):
    address: str
    prefix: tuple[str, ...] = ()  # of a command that runs there


LOOPBACK = Host("127.0.0.1")


class Network(ExitStack):
    """Only the host `main` sees `folder`. Every other has an empty disk of its own at that path."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._hosts = 1

    def __enter__(self) -> "Network":
        pid = self._hold(["unshare", "--map-root-user", "--net", "sh", "-c", HOLD])
        self.main = Host(f"{SUBNET}.1", _entering(pid))
        self._configure(self.main, BRIDGE)
        return self

    def add_host(self) -> Host:
        self._hosts += 1
        own_disk = f'mount -t tmpfs disk "$0" && cd "$0" && {HOLD}'
        pid = self._hold([*self.main.prefix, "unshare", "--net", "--mount", "sh", "-c", own_disk, str(self.folder)])
        host = Host(f"{SUBNET}.{self._hosts}", (*_entering(pid), "--mount", "--wd", "env", f"TMPDIR={self.folder}"))
        self._configure(self.main, CABLE.format(number=self._hosts, pid=pid))
        self._configure(host, INTERFACE.format(address=host.address))
        return host

    def _hold(self, command: list[str]) -> int:
        try:
            holder = self.enter_context(subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=STDOUT, text=True))
        except FileNotFoundError as error:
            raise self._refusal(str(error)) from error
        assert holder.stdout
        if (answer := holder.stdout.readline().strip()) != "ready":
            raise self._refusal(answer)
        return holder.pid

    def _configure(self, host: Host, commands: str) -> None:
        done = subprocess.run([*host.prefix, "ip", "-batch", "-"], input=commands, capture_output=True, text=True)
        if done.returncode:
            raise self._refusal(done.stderr.strip())

    def _refusal(self, cause: str) -> UserError:
        self.close()
        return UserError(
            f"Cannot make hosts in namespaces ({cause}). That needs Linux with bridges and veth, the packages "
            "util-linux and iproute2, and the right to make user namespaces: `unshare --map-root-user --net true`."
        )


def _entering(pid: int) -> tuple[str, ...]:
    return "nsenter", f"--target={pid}", "--preserve-credentials", "--user", "--net"
