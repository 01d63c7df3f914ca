"""HTTPS destinations are verified against the system's certificate store."""

import ssl
import subprocess
from pathlib import Path

import pytest
import trustme

from disks import need_root_and
from mailroom import INBOX
from paperless import listening

pytestmark = pytest.mark.long

DEBIAN_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")


def create_mount_command(bundle_path):
    """Return a command prefix under which `bundle_path` is the system's bundle, for it alone."""
    need_root_and("unshare", "mount")
    openssl_bundle = Path(ssl.get_default_verify_paths().openssl_cafile)
    system_bundle = openssl_bundle if openssl_bundle.exists() else DEBIAN_BUNDLE
    script = 'mount --bind "$1" "$2" && shift 2 && exec "$@"'
    command = ["unshare", "--mount", "sh", "-c", script, "sh", bundle_path, system_bundle]
    if subprocess.run([*command, "true"]).returncode:
        pytest.skip(f"cannot bind-mount {system_bundle} in a private mount namespace")
    return command


@pytest.mark.parametrize(
    ("is_installed", "certified_host", "expected_error"),
    [
        (True, "127.0.0.1", None),
        (True, "other.example", "IP address mismatch"),
        (False, "127.0.0.1", "unable to get local issuer certificate"),
    ],
    ids=["trusted", "wrong-host", "unknown-authority"],
)
def test_private_authority(room, monkeypatch, is_installed, certified_host, expected_error):
    authority, server_context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(certified_host).configure_cert(server_context)
    (authority if is_installed else trustme.CA()).cert_pem.write_to_path(room / "bundle.pem")
    for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HOOK_SECRET", "whsec_c2VjcmV0")
    requests = []

    def handle_request(request):
        requests.append(request)
        return 204, b""

    with listening(handle_request, ssl_context=server_context) as address:
        table = f'type = "webhook"\nurl = "{address}"\nsecret_env = "HOOK_SECRET"\n'
        room.rules(f'{INBOX}[destinations.hook]\n{table}[[rule]]\nto = "out"\nsend_to = "hook"\n')
        with room.watching(*create_mount_command(room / "bundle.pem")):
            room.drop("a.tif")
            room.until(lambda: requests or "CERTIFICATE_VERIFY_FAILED" in room.log)
    assert len(requests) == (0 if expected_error else 1)
    assert (expected_error or "") in room.log
