"""What docs/deployment.md tells an operator to do."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import httpx
import pytest

from tests.support.runs import archive
from tests.support.services import ROOT, program
from tests.support.stack import Stack, clean_environment, memboard


def test_compose_file_gives_every_process_settings_that_memboard_takes(
    tmp_path, production_services
):
    secrets = {
        "MEMBOARD_SECRET_KEY": "0123456789" * 6,
        "POSTGRES_PASSWORD": "p",
        "STORE_SECRET": "s",
    }
    command = [program("docker-compose"), "-f", ROOT / "compose.yaml", "config", "--format", "json"]
    done = subprocess.run(command, env=secrets, capture_output=True, check=True)
    services = json.loads(done.stdout)["services"]
    assert set(services) == {"setup", "web", "worker", "sweep", "postgres", "redis", "store"}
    environment = clean_environment(tmp_path, **services["web"]["environment"])
    assert memboard(environment, "manage", "check").returncode == 0
    for name in ("setup", "web", "worker", "sweep"):
        assert memboard(environment, *services[name]["command"][1:], "--help").returncode == 0
    probe = services["store"]["healthcheck"]["test"][-1]
    assert httpx.get(production_services.s3_url + httpx.URL(probe).path).is_success


def copy_embedded(old, new):
    (new.folder / "data").mkdir()
    with closing(sqlite3.connect(old.folder / "data/memboard.sqlite3")) as database:
        database.execute("VACUUM INTO ?", [str(new.folder / "data/memboard.sqlite3")])
    shutil.copytree(old.folder / "data/store", new.folder / "data/store")


def copy_production(old, new):
    dump = subprocess.check_output([program("pg_dump"), "-Fc", old.env["DATABASE_URL"]])
    restore = [program("pg_restore"), "--no-owner", "-d", new.env["DATABASE_URL"]]
    subprocess.run(restore, input=dump, check=True)
    s3 = old.bucket()
    s3.create_bucket(Bucket=new.bucket_name)
    for entry in s3.list_objects_v2(Bucket=old.bucket_name, Prefix="archives/")["Contents"]:
        body = s3.get_object(Bucket=old.bucket_name, Key=entry["Key"])["Body"].read()
        s3.put_object(Bucket=new.bucket_name, Key=entry["Key"], Body=body)


@pytest.mark.parametrize("copy", [copy_embedded, copy_production])
def test_backup_of_a_running_portal_restores_rows_receipts_and_archives(
    request, tmp_path_factory, copy
):
    services = request.getfixturevalue("production_services") if copy is copy_production else None
    restored = Stack(tmp_path_factory.mktemp("restored"), services)
    with Stack(tmp_path_factory.mktemp("original"), services) as original:
        receipt = original.upload(archive(), "Kept")
        original.settled(receipt)
        copy(original, restored)
    with restored:
        restored.run("revalidate", "--all")
        assert restored.assert_accepted_once(receipt, attempts=2) == ["accepted", "accepted"]
