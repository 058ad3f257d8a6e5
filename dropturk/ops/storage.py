from typing import Any

from botocore.config import Config
from storages.backends.s3 import S3Storage


class Bucket(S3Storage):
    """A private bucket. Files reach people only through views that check who is asking."""

    def get_default_settings(self) -> dict[str, Any]:
        return super().get_default_settings() | {
            # Left alone, it holds a whole file in memory and waits minutes on a dead endpoint.
            "max_memory_size": 8 * 2**20,
            "client_config": Config(
                connect_timeout=5,
                read_timeout=30,
                retries={"mode": "standard", "total_max_attempts": 3},
            ),
        }

    def delete(self, name: str) -> None:
        """A bucket with versioning on would only hide the file, and keep its bytes."""
        if self.bucket.Object(name).delete().get("DeleteMarker"):
            for version in self.bucket.object_versions.filter(Prefix=name):
                if version.object_key == name:
                    version.delete()
