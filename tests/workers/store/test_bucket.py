"""Erasing in a bucket that keeps versions."""

import io
import secrets

import pytest
from botocore.exceptions import ClientError

from layout.errors import Unavailable
from workers.store.bucket import Bucket


@pytest.fixture
def new_bucket(seaweed, monkeypatch):
    for name, value in seaweed.environment.items():
        monkeypatch.setenv(name, value)

    def make(is_versioned):
        seaweed.client.create_bucket(Bucket=(name := f"test-{secrets.token_hex(4)}"))
        if is_versioned:
            seaweed.client.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
        bucket = Bucket(f"s3://{name}/w")
        for key in ("jobs/a/source", "jobs/a/p1", "jobs/a/p1", "jobs/b/p1", "jobs/b/p1", "jobs/b/p10"):
            bucket.put(key, io.BytesIO(b"secret"))
        return name, bucket

    yield make
    for bucket in seaweed.client.list_buckets()["Buckets"]:  # each holds some of the server's few volumes
        if bucket["Name"].startswith("test-"):
            Bucket(f"s3://{bucket['Name']}").erase("w/")
            seaweed.client.delete_bucket(Bucket=bucket["Name"])


def versions(seaweed, name):
    listed = seaweed.client.list_object_versions(Bucket=name)
    return [entry["Key"] for entry in listed.get("Versions", []) + listed.get("DeleteMarkers", [])]


def forbid_versions(bucket, operation="ListObjectVersions"):
    def refuse(params, **_):
        if operation != "DeleteObject" or "VersionId" in params:
            raise ClientError({"Error": {"Code": "AccessDenied"}}, operation)

    bucket._client.meta.events.register(f"before-parameter-build.s3.{operation}", refuse)


@pytest.mark.parametrize("is_versioned", [True, False])
def test_every_version_is_erased_and_no_other_file(seaweed, new_bucket, is_versioned):
    name, bucket = new_bucket(is_versioned)
    for prefix in ("jobs/a/", "jobs/b/p1", "jobs/c/"):
        bucket.erase(prefix)
    assert versions(seaweed, name) == ["w/jobs/b/p10"]


@pytest.mark.parametrize("operation", ["ListObjectVersions", "DeleteObject"])
def test_keys_with_no_rights_to_versions_still_erase_in_a_plain_bucket(seaweed, new_bucket, operation):
    name, bucket = new_bucket(False)
    forbid_versions(bucket, operation)
    bucket.erase("jobs/b/")
    assert versions(seaweed, name) == ["w/jobs/a/p1", "w/jobs/a/source"]


def test_such_keys_are_told_which_permissions_a_versioned_bucket_needs(new_bucket):
    _, bucket = new_bucket(True)
    forbid_versions(bucket)
    with pytest.raises(Unavailable, match="s3:ListBucketVersions"):
        bucket.erase("jobs/b/")
